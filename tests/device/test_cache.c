// The cache of compiled code, and building several programs at once.
// ctest-labels: device
#include "base/cache.h"
#include "base/files.h"
#include "device/builds.h"
#include "device/opencl_api.h"
#include "support.h"

#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX];

static size_t find_entries(glob_t *entries)
{
    return glob(intern("%s/scanbench/compiled/*", folder), 0, NULL, entries) == 0 ? entries->gl_pathc : 0;
}

static size_t count_entries(void)
{
    glob_t entries = {0};
    size_t count = find_entries(&entries);
    globfree(&entries);
    return count;
}

static const char *only_entry(void)
{
    glob_t entries = {0};
    assert_int_equal(find_entries(&entries), 1);
    const char *path = intern("%s", entries.gl_pathv[0]);
    globfree(&entries);
    return path;
}

static int empty_the_cache(void **state)
{
    (void)state;
    copy_text(folder, sizeof folder, write_text("beside", ""));
    *strrchr(folder, '/') = '\0';
    setenv("XDG_CACHE_HOME", folder, 1);
    cache_trim(0);
    return 0;
}

static bool is_kept(const char *key)
{
    text_t bytes = {0};
    bool found = cache_read(key, &bytes);
    text_free(&bytes);
    return found;
}

static void damage_anywhere_is_a_miss(void **state)
{
    (void)state;
    text_t bytes = {0}, file = {0};
    cache_write("key", "a\0b", 3);
    assert_false(is_kept("key2"));
    assert_true(cache_read("key", &bytes));
    assert_int_equal(bytes.length, 3);
    assert_memory_equal(bytes.chars, "a\0b", 3);
    const char *name = only_entry() + strlen(folder);
    assert_true(text_add_path(&file, only_entry()));
    for (size_t i = 0; i < file.length; i++) {
        write_file(name, file.chars, i);
        assert_false(is_kept("key"));
        file.chars[i] ^= 4;
        write_file(name, file.chars, file.length);
        assert_false(is_kept("key"));
        file.chars[i] ^= 4;
    }
    cache_write("key", "c", 1);
    assert_true(is_kept("key"));
    text_free(&bytes);
    text_free(&file);
}

static void what_was_used_longest_ago_goes_first(void **state)
{
    (void)state;
    static const char bytes[1000];
    cache_write("used", bytes, sizeof bytes);
    assert_int_equal(utimes(only_entry(), (struct timeval[2]){{1, 0}, {1, 0}}), 0);
    const char *used = only_entry();
    cache_write("idle", bytes, sizeof bytes);
    glob_t entries = {0};
    assert_int_equal(find_entries(&entries), 2);
    const char *idle = entries.gl_pathv[strcmp(entries.gl_pathv[0], used) == 0];
    assert_int_equal(utimes(idle, (struct timeval[2]){{9, 0}, {9, 0}}), 0);
    globfree(&entries);
    assert_true(is_kept("used"));
    cache_trim(1500);
    assert_string_equal(only_entry(), used);
}

// Counts the reads that missed, or found a mixture.
static void write_and_read(void *context, unsigned part, uint64_t begin, uint64_t end)
{
    for (uint64_t i = begin; i < end; i++) {
        char own[1 << 15];
        text_t bytes = {0};
        memset(own, (int)(1 + (i + (uint64_t)getpid()) % 100), sizeof own);
        cache_write("shared", own, sizeof own);
        ((unsigned *)context)[part] +=
            !cache_read("shared", &bytes) || strspn(bytes.chars, (char[]){*bytes.chars, 0}) != sizeof own;
        text_free(&bytes);
    }
}

static void threads_and_processes_see_whole_entries(void **state)
{
    (void)state;
    unsigned faults[MAX_THREADS] = {0}, sum = 0;
    pid_t child = fork();
    parallel_for(400, 1, write_and_read, faults);
    for (size_t i = 0; i < MAX_THREADS; i++)
        sum += faults[i];
    if (child == 0)
        _exit(sum != 0);
    int ending = -1;
    waitpid(child, &ending, 0);
    assert_int_equal(ending, 0);
    assert_int_equal(sum, 0);
    assert_int_equal(count_entries(), 1);
}

// A rewritten entry is a new file.
static ino_t inode_of(const char *path)
{
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return about.st_ino;
}

static void compile_for(unsigned arch, const char *source)
{
    cuda_image_t image = {0};
    assert_ok(cuda_compile(source, arch, &image, &fault));
    assert_memory_equal(image.bytes, "\177ELF", 4);
    assert_non_null(memmem(image.bytes, image.size, ".debug_line", 11));
    free(image.bytes);
}

static void nvrtc_runs_once_for_a_text_and_a_card(void **state)
{
    (void)state;
    if (!was_built("cuda"))
        skip();
    const char *source = "extern \"C\" __global__ void put(int *p) { *p = 1; }";
    compile_for(90, source);
    ino_t first = inode_of(only_entry());
    compile_for(90, source);
    assert_int_equal(inode_of(only_entry()), first);
    compile_for(80, source);
    assert_int_equal(count_entries(), 2);

    const char *includer = intern("# include \"%s\"\n", write_text("put.h", source));
    compile_for(90, includer);
    write_text("put.h", "nonsense");
    assert_int_equal(cuda_compile(includer, 90, &(cuda_image_t){0}, &fault), STATUS_FAILED);
}

enum { PROGRAMS = 3 };

// Each program writes its own number, and the last has an error.
static void build_and_run(const device_facts_t *facts, device_t *device)
{
    const backend_t *backend = backends[facts->backend];
    bool cuda = facts->backend == BACKEND_CUDA;
    build_t builds[PROGRAMS + 1] = {[PROGRAMS].source = "nonsense"};
    for (int i = 0; i < PROGRAMS; i++)
        builds[i].source = intern("%s void put(%s int *p, unsigned long offset) { *p = %d; }",
                                  cuda ? "extern \"C\" __global__" : "kernel", cuda ? "" : "global", i + 1);
    build_programs(backend, device, builds, COUNT_OF(builds));
    assert_int_equal(builds[PROGRAMS].status, STATUS_FAILED);
    assert_contains(builds[PROGRAMS].fault.message, "error");
    command_t command = {COMMAND_KERNEL, .argument_count = 1, .launch = {.shape = {1, 1}, .groups = 1}};
    assert_ok(backend->allocate(device, sizeof(int), &command.arguments->buffer, &fault));
    for (int i = 0, written = 0; i < PROGRAMS; i++) {
        assert_int_equal(builds[i].status, STATUS_OK);
        assert_ok(backend->find_kernel(builds[i].program, "put", &command.launch.kernel, &fault));
        assert_ok(backend->enqueue(device, &command, &fault));
        assert_ok(backend->read(device, *command.arguments, &written, sizeof written, &fault));
        assert_int_equal(written, i + 1);
        backend->release_program(builds[i].program);
    }
    backend->release(device, command.arguments->buffer);
}

static void kept_programs_run_on_every_device(void **state)
{
    static device_list_t list;
    list_devices(&list);
    assert_true(list.count > 0);
    for (const device_facts_t *facts = list.devices; facts < list.devices + list.count; facts++) {
        device_t *device = NULL;
        glob_t entries = {0};
        empty_the_cache(state);
        assert_ok(backends[facts->backend]->open(facts, &device, &fault));
        if (facts->backend == BACKEND_OPENCL)
            device->keeps_no_binaries = false; // as in the library
        build_and_run(facts, device);
        assert_int_equal(find_entries(&entries), PROGRAMS);
        ino_t whole = inode_of(entries.gl_pathv[0]), damaged = inode_of(entries.gl_pathv[1]);
        assert_int_equal(truncate(entries.gl_pathv[1], 300), 0);
        build_and_run(facts, device);
        assert_int_equal(inode_of(entries.gl_pathv[0]), whole);
        assert_int_not_equal(inode_of(entries.gl_pathv[1]), damaged);
        globfree(&entries);
        setenv("XDG_CACHE_HOME", "/dev/null", 1);
        build_and_run(facts, device);
        backends[facts->backend]->close(device);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(damage_anywhere_is_a_miss, empty_the_cache),
        cmocka_unit_test_setup(what_was_used_longest_ago_goes_first, empty_the_cache),
        cmocka_unit_test_setup(threads_and_processes_see_whole_entries, empty_the_cache),
        cmocka_unit_test_setup(nvrtc_runs_once_for_a_text_and_a_card, empty_the_cache),
        cmocka_unit_test_setup(kept_programs_run_on_every_device, empty_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

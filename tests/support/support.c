#include "support.h"

#include <ftw.h>
#include <limits.h>

fault_t fault;

// No tuning file of the user's can be read or written, in the test or its children, and compiled code is kept
// beside the test.
__attribute__((constructor)) static void hide_the_users_files(void)
{
    char cache[PATH_MAX];
    setenv("XDG_CONFIG_HOME", "/dev/null", 1);
    if (!realpath("/proc/self/exe", cache))
        abort();
    *strrchr(cache, '/') = '\0';
    append_text(cache, sizeof cache, "/cache");
    setenv("XDG_CACHE_HOME", cache, 1);
}

bool is_thorough(void)
{
    const char *value = getenv("SCANBENCH_THOROUGH");
    return value && strcmp(value, "1") == 0;
}

void skip_optimiser(void)
{
    if (!is_thorough())
        setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", 1);
}

bool is_in_covering_set(type_id_t type, op_id_t op, size_t shift)
{
    static const op_id_t for_any_type[] = {OP_SUM, OP_MIN, OP_MAX, OP_PRODUCT};
    return op == OP_AFFINE || op == for_any_type[(type + shift) % COUNT_OF(for_any_type)];
}

bool was_built(const char *part)
{
    return has_word(BUILT_PARTS, part);
}

const device_facts_t *crash_device(const device_facts_t *usual)
{
    const char *allowed = getenv("SCANBENCH_CRASH_GPU");
    if (!usual->is_gpu || (allowed && strcmp(allowed, "1") == 0))
        return usual;
    static device_list_t list;
    if (list.count == 0)
        assert_ok(discover_devices(&list, &fault));
    for (size_t i = 0; i < list.count; i++)
        if (!list.devices[i].is_gpu)
            return &list.devices[i];
    print_message("There is no CPU device; SCANBENCH_CRASH_GPU=1 runs this test on the GPU.\n");
    skip();
    return usual;
}

device_facts_t invented_hopper(backend_id_t backend)
{
    device_facts_t facts = typical_cuda_card;
    copy_text(facts.name, sizeof facts.name, "invented GPU");
    facts.backend = backend;
    facts.dynamic_local_bytes *= backend == BACKEND_CUDA;
    derive_capabilities(&facts);
    return facts;
}

device_facts_t invented_cpu(void)
{
    device_facts_t facts = invented_hopper(BACKEND_OPENCL);
    facts.is_gpu = false;
    facts.nvidia_arch = facts.sub_group_sizes = 0;
    facts.shuffles = SHUFFLES_NONE;
    facts.compute_units = 2;
    derive_capabilities(&facts);
    return facts;
}

case_t make_case(const char *algorithm, primitive_t primitive, type_id_t type, op_id_t op, uint64_t n)
{
    return (case_t){find_algorithm(algorithm), flat_problem(primitive, &types[type], ops[op], n),
                    .wg = {256, 1}, .items = 4, .banks = 32};
}

static char folder[256];

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *write_file(const char *name, const void *bytes, size_t size)
{
    static char path[512];
    if (!*folder) {
        const char *temporary = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/scanbench-XXXXXX", temporary ? temporary : "/tmp");
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *write_text(const char *name, const char *text)
{
    return write_file(name, text, strlen(text));
}

const char *read_text(const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

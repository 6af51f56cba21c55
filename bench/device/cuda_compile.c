// Compiles kernels with NVRTC.
#include "cuda_api.h"

#include "base/base.h"
#include "base/cache.h"
#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize) \
    X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

static struct {
    NVRTC_FUNCTIONS(FUNCTION_POINTER)
} nvrtc;

static const char *path_of_nvrtc(void)
{
    void *function = NULL;
    Dl_info library;
    memcpy(&function, &nvrtc.nvrtcVersion, sizeof function);
    return dladdr(function, &library) ? library.dli_fname : "";
}

// NVRTC opens these by their bare name, which finds them in its own folder only once they are loaded.
static void load_builtins(void)
{
    int major = 0, minor = 0;
    const char *own = path_of_nvrtc(), *slash = strrchr(own, '/');
    char path[PATH_MAX];
    nvrtc.nvrtcVersion(&major, &minor);
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d", slash ? (int)(slash + 1 - own) : 0, own,
             major, minor);
    dlopen(path, RTLD_NOW);
}

static status_t find_nvrtc(fault_t *fault)
{
#define SYMBOL(name) {#name, &nvrtc.name},
    static const symbol_t symbols[] = {NVRTC_FUNCTIONS(SYMBOL){NULL, NULL}};
    TRY(load_library(NVRTC_NAME, NVRTC_FOLDER, symbols, fault));
    load_builtins();
    return STATUS_OK;
}

static status_t load_nvrtc(fault_t *fault)
{
    static bool loaded;
    return load_once(find_nvrtc, &loaded, fault);
}

status_t nvrtc_describe(char *version, size_t size, fault_t *fault)
{
    int major = 0, minor = 0;
    TRY(load_nvrtc(fault));
    nvrtc.nvrtcVersion(&major, &minor);
    snprintf(version, size, "NVRTC %d.%d", major, minor);
    return STATUS_OK;
}

// A driver runs the machine code of any toolkit of its major version, but no PTX from a later one.
status_t nvrtc_check_driver(bool for_ptx, fault_t *fault)
{
    int major = 0, minor = 0, driver = 0;
    TRY(load_nvrtc(fault));
    nvrtc.nvrtcVersion(&major, &minor);
    TRY(cuda_check(cuda.cuDriverGetVersion(&driver), "reading the driver's version", fault));
    if (1000 * major + (for_ptx ? 10 * minor : 0) <= driver)
        return STATUS_OK;
    return FAIL(
        fault, STATUS_UNAVAILABLE,
        "NVRTC %d.%d is too new for the NVIDIA driver, which is for CUDA %d.%d; update the driver, or "
        "build scanbench with a toolkit no newer than it",
        major, minor, driver / 1000, driver % 1000 / 10);
}

// The newest architecture that NVRTC knows and the card can run; 0 when the card is too old.
static unsigned nearest_arch(unsigned card)
{
    int count = 0;
    nvrtc.nvrtcGetNumSupportedArchs(&count);
    int *known = allocate_zeroed((size_t)count, sizeof *known);
    nvrtc.nvrtcGetSupportedArchs(known);
    unsigned nearest = 0;
    for (int i = 0; i < count; i++)
        if ((unsigned)known[i] <= card && (unsigned)known[i] > nearest)
            nearest = (unsigned)known[i];
    free(known);
    return nearest;
}

static status_t explain_failure(nvrtcProgram program, nvrtcResult result, fault_t *fault)
{
    size_t size = 0;
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    char *log = allocate_zeroed(size + 1, 1);
    nvrtc.nvrtcGetProgramLog(program, log);
    status_t status = refuse_build(*log ? log : nvrtc.nvrtcGetErrorString(result), fault);
    free(log);
    return status;
}

static status_t run_nvrtc(const char *source, const char *const *options, int option_count, bool native,
                          cuda_image_t *image, fault_t *fault)
{
    // NVRTC has none of these, and kernels/user/prelude.cl has what a kernel would want from them.
    static const char *const headers[] = {"stdint.h", "cstdint",        "stdio.h",
                                          "cstdio",   "cuda_runtime.h", "cuda.h"};
    static const char *const empty[COUNT_OF(headers)] = {"", "", "", "", "", ""};
    nvrtcProgram program = NULL;
    nvrtcResult result =
        nvrtc.nvrtcCreateProgram(&program, source, "kernel.cu", COUNT_OF(headers), empty, headers);
    if (result != NVRTC_SUCCESS)
        return FAIL(fault, STATUS_FAILED, "NVRTC: %s", nvrtc.nvrtcGetErrorString(result));
    result = nvrtc.nvrtcCompileProgram(program, option_count, options);
    status_t status = result == NVRTC_SUCCESS ? STATUS_OK : explain_failure(program, result, fault);
    if (status == STATUS_OK) {
        (native ? nvrtc.nvrtcGetCUBINSize : nvrtc.nvrtcGetPTXSize)(program, &image->size);
        image->bytes = allocate_zeroed(image->size, 1);
        (native ? nvrtc.nvrtcGetCUBIN : nvrtc.nvrtcGetPTX)(program, image->bytes);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

// NVRTC's version leaves out the update, which its file's size and date tell apart.
static void identify_nvrtc(text_t *key)
{
    int major = 0, minor = 0;
    struct stat file = {0};
    nvrtc.nvrtcVersion(&major, &minor);
    stat(path_of_nvrtc(), &file);
    text_printf(key, "NVRTC %d.%d %lld %lld\n", major, minor, (long long)file.st_size,
                (long long)file.st_mtime);
}

static status_t compile(const char *source, unsigned arch, bool wants_ptx, cuda_image_t *image,
                        fault_t *fault)
{
    TRY(load_nvrtc(fault));
    unsigned target = nearest_arch(arch);
    if (target == 0)
        return FAIL(fault, STATUS_LIMIT, "%s no longer compiles for sm_%u", NVRTC_NAME, arch);
    bool native = target == arch && !wants_ptx;
    char option[48];
    snprintf(option, sizeof option, "--gpu-architecture=%s_%u", native ? "sm" : "compute", target);
    const char *standard = strstr(source, "\n#define NEEDS_CXX_20\n") ? "--std=c++20" : "--std=c++17";
    // Line numbers change no code, and let compute-sanitizer and Nsight point into the source.
    const char *options[] = {option,
                             standard,
                             "--disable-warnings",
                             "--include-path=" CUDA_INCLUDE_FOLDER,
                             "--include-path=" CUDA_INCLUDE_FOLDER "/cccl",
                             "--generate-line-info"};
    int option_count = (int)COUNT_OF(options) - wants_ptx;
    if (reads_other_files(source))
        return run_nvrtc(source, options, option_count, native, image, fault);

    text_t key = {0}, kept = {0};
    identify_nvrtc(&key);
    for (int i = 0; i < option_count; i++)
        text_printf(&key, "%s\n", options[i]);
    text_add(&key, source);
    status_t status = STATUS_OK;
    if (cache_read(key.chars, &kept))
        *image = (cuda_image_t){kept.chars, kept.length};
    else if ((status = run_nvrtc(source, options, option_count, native, image, fault)) == STATUS_OK)
        cache_write(key.chars, image->bytes, image->size);
    text_free(&key);
    return status;
}

status_t cuda_compile(const char *source, unsigned arch, cuda_image_t *image, fault_t *fault)
{
    return compile(source, arch, false, image, fault);
}

status_t cuda_write_ptx(const device_facts_t *facts, const char *source, text_t *ptx, fault_t *fault)
{
    cuda_image_t image = {0};
    TRY(compile(source, facts->nvidia_arch, true, &image, fault));
    text_printf(ptx, "%s", image.bytes);
    free(image.bytes);
    return STATUS_OK;
}

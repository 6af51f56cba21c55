// Back ends. A back end builds source text and runs commands; it does not know what a scan is.
#ifndef SCANBENCH_DEVICE_H
#define SCANBENCH_DEVICE_H

#include "base/text.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { BACKEND_CUDA, BACKEND_OPENCL, BACKEND_COUNT } backend_id_t;
typedef enum { DIALECT_OPENCL, DIALECT_CUDA } dialect_t;
typedef enum { SHUFFLES_NONE, SHUFFLES_PTX, SHUFFLES_KHR, SHUFFLES_INTEL, SHUFFLES_AMD } shuffles_t;
// What --without hides, as bits in the order of the names.
enum { WITHOUT_VENDOR = 1, WITHOUT_SHUFFLES = 2, WITHOUT_ATOMICS_64 = 4, WITHOUT_COUNT = 3 };
extern const char *const without_names[WITHOUT_COUNT];

// Everything that planning needs to know of a device. Plain data, so that a test can invent one.
typedef struct {
    backend_id_t backend;
    unsigned index; // among the back end's devices
    char name[128];
    char id[48]; // the same through every back end
    char driver[128], compiler[96];

    bool is_gpu, is_oclgrind, shares_host_memory;
    unsigned
        nvidia_arch; // names the card (90 for compute capability 9.0, else 0); plans ask the capabilities
    unsigned compute_units;
    unsigned bytes_per_cycle; // the memory's peak, by the cores' clock; 0 when the runtime does not tell
    uint64_t memory_bytes, max_buffer_bytes;
    uint64_t cache_bytes;         // the last level; 0 when the runtime does not tell
    uint64_t local_bytes;         // that a kernel may declare
    uint64_t dynamic_local_bytes; // that a launch may ask for
    uint64_t max_wg, max_wg_x, max_wg_y, max_groups;
    unsigned pointer_alignment; // of a pointer into a buffer, in bytes; 0 when any will do

    // Capabilities: what a kernel may use.
    dialect_t dialect;
    unsigned ptx_level;    // inline PTX may be that of this architecture; 0 when there may be none
    unsigned warp_width;   // the lanes that a kernel knows, as it compiles, to share shuffles; else 1
    unsigned local_margin; // bytes of local memory that the compiler may add to a kernel's own
    shuffles_t shuffles;
    unsigned sub_group_sizes; // the widths that a kernel may require, as a sum of powers of two
    bool has_f64, has_atomics_64, has_atomic_min_max_64;
    bool flushes_subnormals, atomic_add_flushes_subnormals; // in f32
    bool has_bulk_copies;
    bool has_device_fence;        // one that orders a work-item's accesses as other work-groups see them
    bool cuts_loops_short;        // a work-item's loops all end, in silence, after 65,535 turns between them
    bool understates_group_limit; // it launches groups larger than CL_KERNEL_WORK_GROUP_SIZE
    unsigned without;             // what restrict_device took away
} device_facts_t;

// A source that defines this, ahead of its first #line, has NVIDIA's OpenCL give a work-item at most that
// many registers.
#define REGISTER_LIMIT_NAME "REGISTER_LIMIT"

// Sets the capabilities that follow from the back end and from `nvidia_arch`.
void derive_capabilities(device_facts_t *facts);
// Takes capabilities away, so that the paths of lesser devices can be checked and timed on this one.
void restrict_device(device_facts_t *facts, unsigned without);
// As --without takes it: "vendor,shuffles".
short_text_t format_without(unsigned without);

enum { MAX_DEVICES = 64 };

typedef struct {
    device_facts_t devices[MAX_DEVICES];
    size_t count;
    fault_t absence[BACKEND_COUNT]; // why a back end has no device; empty when it has one
} device_list_t;

// Handles whose meaning is the back end's own. A buffer is a cl_mem, or a CUDA pointer.
typedef struct device device_t;
typedef struct buffer buffer_t;
typedef struct program program_t;
typedef struct kernel kernel_t;

typedef struct {
    buffer_t *buffer;
    uint64_t offset; // in bytes
} place_t;

typedef struct {
    unsigned x, y;
} shape_t;

enum { MAX_ARGUMENTS = 18 };

typedef struct {
    kernel_t *kernel;
    shape_t shape;
    uint64_t groups;
    unsigned dynamic_local_bytes;
    bool overlaps; // it may start before the last launch has ended, as kernels/grid/overlap.cl says
} launch_t;

// What a reference library needs of the back end, in its own terms: CUDA's stream and device pointers, or
// OpenCL's queue and sub-buffers.
typedef struct {
    void *queue;
    void *buffers[MAX_ARGUMENTS];
} native_call_t;
typedef status_t (*library_call_t)(const void *context, const native_call_t *call, fault_t *fault);

typedef enum { COMMAND_KERNEL, COMMAND_COPY, COMMAND_LIBRARY } command_kind_t;

// How a kernel takes a number, if not in 64 bits. For a structure, the number is its size.
typedef enum { AS_USUAL, AS_32_BITS, AS_LOCAL_BYTES, AS_STRUCTURE } passing_t;

typedef struct watch watch_t;

// A kernel takes a place as two parameters, the buffer and the offset. With no buffer, it takes the offset
// alone, as a 64-bit number. Where `pointer_bytes` is not 0, it takes one pointer, to that many bytes.
typedef struct {
    command_kind_t kind;
    place_t arguments[MAX_ARGUMENTS]; // COMMAND_COPY: from, to, bytes
    uint64_t pointer_bytes[MAX_ARGUMENTS];
    passing_t passing[MAX_ARGUMENTS];
    unsigned argument_count;
    const void *structure;
    launch_t launch;
    library_call_t library;
    const void *library_context;
    // If not NULL, the call is a user's code, and what it puts on any other queue is part of the command too.
    watch_t *watch;
} command_t;

typedef struct {
    double microseconds;      // from the start of the first command to the end of the last
    double host_microseconds; // that the host took to queue them
    bool held;                // all the commands were queued before the first could start
    bool is_disturbed;        // by a search for work on other streams, which found none
} timing_t;

// What a built kernel uses. A figure is negative where the runtime does not tell.
typedef struct {
    double local_bytes, private_bytes; // a work-group's, and a work-item's beyond its registers
    double registers, spill_bytes;     // a work-item's
    double occupancy;                  // the percentage of a compute unit's work-items that can be resident
} resources_t;

enum { MAX_SPANS = 128 };

typedef struct {
    char kernel[128]; // empty where the timer does not know
    double start_us, microseconds;
    uint64_t groups; // 0 where it does not know
    resources_t resources;
} span_t;

// Launches, in order.
typedef struct {
    span_t spans[MAX_SPANS];
    unsigned count;
    bool has_gaps; // else each span runs up to the next
} timeline_t;

// What a back end has seen of a user's calls. Only OpenCL's sees their launches and errors.
struct watch {
    bool uses_default_stream; // for CUDA: the call keeps mostly to that stream, which gets the timer's events
    bool uses_other_streams;  // as CUDA saw in the latest held run that searched them
    bool was_held;            // the latest timed run
    unsigned padding;         // extra launches on the default stream before the next, as rounds.c explains
    unsigned launches;
    fault_t refusal;      // the first error that the runtime gave it; empty if there was none
    timeline_t *timeline; // if not NULL, this gets each launch, and the command waits for them
};

#define UNKNOWN_RESOURCES ((resources_t){-1, -1, -1, -1, -1})

// The stream is CUDA's default one, and any command on it would spoil the capture of a stream that it waits
// for.
#define CAPTURE_ELSEWHERE UINT64_MAX

// Commands run in order. Only `read`, `write`, `finish` and the timers wait for them.
typedef struct {
    const char *name;
    status_t (*list)(device_list_t *list, fault_t *fault);
    status_t (*open)(const device_facts_t *facts, device_t **device, fault_t *fault);
    void (*close)(device_t *device);

    // For a caller's own queue or stream, which closing leaves as it was. Such a device has no timer, and is
    // used only between `enter` and `leave`, on any thread. If `borrow` fails but sets the device, close it.
    status_t (*borrow)(void *queue, device_facts_t *facts, device_t **device, fault_t *fault);
    status_t (*enter)(device_t *device, fault_t *fault);
    void (*leave)(device_t *device);
    // Checks that kernels may use these bytes of a caller's buffer. Two places overlap only if their
    // `located` forms do. Where such a form has no buffer, its offset is an address.
    status_t (*locate)(device_t *device, place_t place, uint64_t bytes, bool is_written, place_t *located,
                       fault_t *fault);
    // The number of the graph that commands now go into, or 0 if they run, or CAPTURE_ELSEWHERE. NULL where
    // there are no graphs.
    uint64_t (*find_capture)(device_t *device);
    // Exchanges a borrowed device's stream with this one. NULL for OpenCL.
    void (*swap_stream)(device_t *device, void **stream);

    // STATUS_LIMIT when there is no room.
    status_t (*allocate)(device_t *device, uint64_t bytes, buffer_t **buffer, fault_t *fault);
    void (*release)(device_t *device, buffer_t *buffer);
    // Host memory that transfers at full speed. One block a device, freed when it closes.
    status_t (*pin)(device_t *device, uint64_t bytes, void **memory, fault_t *fault);
    status_t (*write)(device_t *device, place_t to, const void *from, uint64_t bytes, fault_t *fault);
    status_t (*read)(device_t *device, place_t from, void *to, uint64_t bytes, fault_t *fault);
    status_t (*fill)(device_t *device, place_t to, uint8_t byte, uint64_t bytes, fault_t *fault);

    // STATUS_FAILED leaves the compiler's log in the fault.
    status_t (*build)(device_t *device, const char *source, program_t **program, fault_t *fault);
    // The kernel lives as long as its program.
    status_t (*find_kernel)(program_t *program, const char *name, kernel_t **kernel, fault_t *fault);
    // The largest work-group that a built kernel takes, or 0 if the runtime does not tell. May be NULL.
    uint64_t (*work_group_limit)(device_t *device, kernel_t *kernel);
    void (*release_program)(program_t *program);
    void (*describe_kernel)(device_t *device, const launch_t *launch, resources_t *resources);
    // STATUS_USAGE when the device's compiler does not work through PTX.
    status_t (*write_ptx)(const device_facts_t *facts, const char *source, text_t *ptx, fault_t *fault);

    // STATUS_LIMIT when the device refuses the launch's shape or resources.
    status_t (*enqueue)(device_t *device, const command_t *command, fault_t *fault);
    status_t (*finish)(device_t *device, fault_t *fault);
    // Rises between two calls if a watched command has allocated device memory. It may wait for the device.
    uint64_t (*count_allocations)(device_t *device);
    // Times the commands by the device's clock, queued behind `hold`.
    status_t (*time)(device_t *device, const command_t *hold, const command_t *commands, size_t count,
                     timing_t *timing, fault_t *fault);
    // Sets the times of a span for each command. That slows them, so the sum is more than `time` gives.
    status_t (*time_each)(device_t *device, const command_t *hold, const command_t *commands, size_t count,
                          timeline_t *timeline, fault_t *fault);
} backend_t;

extern const backend_t *const backends[BACKEND_COUNT];

// Starts each runtime, so a process that has called this must not fork and use a device in the child.
void list_devices(device_list_t *list);
// A Hopper card, to compile for where there is none.
extern const device_facts_t typical_cuda_card;

typedef struct {
    char *bytes; // machine code, or PTX for a card newer than the compiler; released with free()
    size_t size;
} cuda_image_t;

// Needs NVRTC but no GPU. STATUS_UNAVAILABLE without it.
status_t cuda_compile(const char *source, unsigned arch, cuda_image_t *image, fault_t *fault);

// Why an NVIDIA card is running below its full clocks, through NVML.
typedef struct throttle_monitor throttle_monitor_t;
// NULL when NVML is absent or does not know the device.
throttle_monitor_t *throttle_monitor_open(const device_facts_t *facts);
void throttle_monitor_close(throttle_monitor_t *monitor);
// A set of reasons; sets join with |.
uint64_t throttle_reasons(throttle_monitor_t *monitor);
void throttle_describe(uint64_t reasons, char *words, size_t size);
// Empty when NVML is absent.
void nvidia_driver_version(char *version, size_t size);

#endif

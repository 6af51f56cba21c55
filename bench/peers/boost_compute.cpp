// Boost.Compute as a peer.
#define CL_TARGET_OPENCL_VERSION 120
#include "boost_call.h"

#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/functional.hpp>
#include <boost/version.hpp>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace compute = boost::compute;

namespace
{

template <typename T> compute::buffer_iterator<T> start_of(void *memory)
{
    // The iterator takes no reference of its own, and the caller's outlives it.
    return compute::make_buffer_iterator<T>(compute::buffer(static_cast<cl_mem>(memory)), 0);
}

template <typename T, typename Op> void run_with(const boost_call_t &call, Op op)
{
    compute::command_queue queue(static_cast<cl_command_queue>(call.queue));
    auto first = start_of<T>(call.in), out = start_of<T>(call.out);
    auto last = first + static_cast<std::ptrdiff_t>(call.n);
    T identity;
    std::memcpy(&identity, &call.identity_bits, sizeof identity);
    if (call.reduces)
        compute::reduce(first, last, out, op, queue);
    else if (call.exclusive)
        compute::exclusive_scan(first, last, out, identity, op, queue);
    else
        compute::inclusive_scan(first, last, out, op, queue);
}

// Boost has a faster reduction for its own `plus`. Signed sums arrive as unsigned ones.
template <typename T> void run_as(const boost_call_t &call)
{
    constexpr bool is_float = std::is_floating_point_v<T>;
    std::string_view op = call.op;
    if constexpr (is_float || std::is_unsigned_v<T>)
        if (op == "sum")
            return run_with<T>(call, compute::plus<T>());
    run_with<T>(call, compute::function<T(T, T)>((is_float ? "f" : "") + std::string(op)));
}

} // namespace

int boost_run(const boost_call_t *call, char *message, size_t size)
{
    static constexpr std::pair<std::string_view, void (*)(const boost_call_t &)> by_type[] = {
        {"u8", run_as<cl_uchar>}, {"u16", run_as<cl_ushort>}, {"i32", run_as<cl_int>},
        {"u32", run_as<cl_uint>}, {"i64", run_as<cl_long>},   {"u64", run_as<cl_ulong>},
        {"f32", run_as<float>},   {"f64", run_as<double>},
    };
    try {
        for (const auto &[name, run] : by_type)
            if (name == call->type)
                run(*call);
        return 0;
    } catch (const std::exception &error) {
        std::snprintf(message, size, "Boost.Compute: %s", error.what());
        return 1;
    }
}

int boost_library_version(void)
{
    return BOOST_VERSION;
}

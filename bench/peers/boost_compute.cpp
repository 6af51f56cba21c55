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

template <typename T, typename Op> bool run_with(const boost_call_t &call, Op op)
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
    return true;
}

// Without the 1U, narrow integers would become ints, which must not overflow.
template <typename T> compute::function<T(T, T)> multiply()
{
    std::string type = compute::type_name<T>();
    return compute::make_function_from_source<T(T, T)>("multiply", type + " multiply(" + type + " a, " +
                                                                       type + " b) { return 1U * a * b; }");
}

// Boost has a faster reduction for its own `plus`. Signed sums and products arrive as unsigned ones.
template <typename T> bool run_as(const boost_call_t &call)
{
    constexpr bool is_float = std::is_floating_point_v<T>;
    std::string op = call.op;
    if (op == "min" || op == "max")
        return run_with<T>(call, compute::function<T(T, T)>(is_float ? "f" + op : op));
    if constexpr (is_float || std::is_unsigned_v<T>) {
        if (op == "sum")
            return run_with<T>(call, compute::plus<T>());
        if (op == "product")
            return run_with<T>(call, multiply<T>());
    }
    return false;
}

} // namespace

boost_outcome_t boost_run(const boost_call_t *call, char *message, size_t size)
{
    static constexpr std::pair<std::string_view, bool (*)(const boost_call_t &)> by_type[] = {
        {"f32", run_as<float>},
#ifndef SCANBENCH_PROBE // CMake's test of the compiler
        {"f64", run_as<double>},   {"u8", run_as<cl_uchar>}, {"u16", run_as<cl_ushort>},
        {"i32", run_as<cl_int>},   {"u32", run_as<cl_uint>}, {"i64", run_as<cl_long>},
        {"u64", run_as<cl_ulong>},
#endif
    };
    try {
        for (const auto &[name, run] : by_type)
            if (name == call->type && run(*call))
                return BOOST_CALL_DONE;
        return BOOST_CALL_UNKNOWN;
    } catch (const std::exception &error) {
        std::snprintf(message, size, "Boost.Compute: %s", error.what());
        return BOOST_CALL_FAILED;
    }
}

int boost_library_version(void)
{
    return BOOST_VERSION;
}

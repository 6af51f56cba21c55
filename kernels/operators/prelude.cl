// What a user's operator may count on from <stdint.h>, <float.h> and <math.h>, which devices do not have.
#define int8_t signed char
#define int16_t short
#define int32_t int
#define int64_t long
#define uint8_t uchar
#define uint16_t ushort
#define uint32_t uint
#define uint64_t ulong

#define INT8_MAX 127
#define INT16_MAX 32767
#define INT32_MAX 2147483647
#define INT64_MAX 9223372036854775807L
#define INT8_MIN (-INT8_MAX - 1)
#define INT16_MIN (-INT16_MAX - 1)
#define INT32_MIN (-INT32_MAX - 1)
#define INT64_MIN (-INT64_MAX - 1)
#define UINT8_MAX 255
#define UINT16_MAX 65535
#define UINT32_MAX 4294967295U
#define UINT64_MAX 18446744073709551615UL
#define INT32_C(number) number
#define INT64_C(number) number##L
#define UINT32_C(number) number##U
#define UINT64_C(number) number##UL

#if TARGET_CUDA
// The first standard in which fields may be initialised by name, as C's may.
#define NEEDS_CXX_20
#define LITERAL_OF(type) type
#define NAN __int_as_float(0x7fc00000)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
#define FLT_MAX 3.402823466e38f
#define FLT_MIN 1.175494351e-38f
#define FLT_EPSILON 1.192092896e-7f
#define DBL_MAX 1.7976931348623157e308
#define DBL_MIN 2.2250738585072014e-308
#define DBL_EPSILON 2.2204460492503131e-16
#define M_E 2.7182818284590452
#define M_LN2 0.69314718055994531
#define M_PI 3.1415926535897932
#else
#define LITERAL_OF(type) (type)
// OpenCL has one overloaded name for each function, and converts no argument to suit another.
#define acosf(x) acos((float)(x))
#define acoshf(x) acosh((float)(x))
#define asinf(x) asin((float)(x))
#define asinhf(x) asinh((float)(x))
#define atanf(x) atan((float)(x))
#define atan2f(x, y) atan2((float)(x), (float)(y))
#define atanhf(x) atanh((float)(x))
#define cbrtf(x) cbrt((float)(x))
#define ceilf(x) ceil((float)(x))
#define copysignf(x, y) copysign((float)(x), (float)(y))
#define cosf(x) cos((float)(x))
#define coshf(x) cosh((float)(x))
#define erff(x) erf((float)(x))
#define erfcf(x) erfc((float)(x))
#define expf(x) exp((float)(x))
#define exp2f(x) exp2((float)(x))
#define expm1f(x) expm1((float)(x))
#define fabsf(x) fabs((float)(x))
#define fdimf(x, y) fdim((float)(x), (float)(y))
#define floorf(x) floor((float)(x))
#define fmaf(x, y, z) fma((float)(x), (float)(y), (float)(z))
#define fmaxf(x, y) fmax((float)(x), (float)(y))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmodf(x, y) fmod((float)(x), (float)(y))
#define hypotf(x, y) hypot((float)(x), (float)(y))
#define ldexpf(x, y) ldexp((float)(x), y)
#define lgammaf(x) lgamma((float)(x))
#define logf(x) log((float)(x))
#define log10f(x) log10((float)(x))
#define log1pf(x) log1p((float)(x))
#define log2f(x) log2((float)(x))
#define powf(x, y) pow((float)(x), (float)(y))
#define rintf(x) rint((float)(x))
#define roundf(x) round((float)(x))
#define sinf(x) sin((float)(x))
#define sinhf(x) sinh((float)(x))
#define sqrtf(x) sqrt((float)(x))
#define tanf(x) tan((float)(x))
#define tanhf(x) tanh((float)(x))
#define tgammaf(x) tgamma((float)(x))
#define truncf(x) trunc((float)(x))
#endif

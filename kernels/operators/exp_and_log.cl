// exp and log for logaddexp, with no branch and within a few roundings. On a CPU a runtime's own are calls
// that take ten times as long and keep loops from being vectorized. NVIDIA's for doubles have branches, which
// keep a work-item from overlapping one element with the next.
#if VALUE_BYTES == 8
#define FRACTION_BITS 52
#define BIAS 1023
#define EXP_TERMS 13
#define EXP_FACTORIAL 6227020800.0
#define LOG_TERMS 10
#define LOG_2_LOW 1.4286068203094173e-06
#else
#define FRACTION_BITS 23
#define BIAS 127
#define EXP_TERMS 7
#define EXP_FACTORIAL 5040
#define LOG_TERMS 5
#define LOG_2_LOW 1.4286068e-06f
#endif
#define LOG_2_HIGH 0.693145751953125f // has so few digits that its product with an exponent is exact

typedef union {
    real_t real;
    BITS_TYPE bits;
} real_bits_t;

// For x of 0 or less, or a little above. x is k log 2 + r, and Taylor's series gives exp r. Its odd and even
// terms are two chains, which do not wait for each other.
OPERATOR real_t exp_of_negative(real_t x)
{
    const real_t least = (2 - BIAS) * LOG_2_HIGH;
    const real_t rounder = 3 * (real_t)((BITS_TYPE)1 << (FRACTION_BITS - 1)) + BIAS;
    real_bits_t power = {x * 1.442695f + rounder}; // whose low bits are now the exponent of 2^k
    real_t k = power.real - rounder, r = x - k * LOG_2_HIGH - k * LOG_2_LOW;
    real_t factorial = EXP_FACTORIAL, odd = 1 / factorial, even = EXP_TERMS / factorial;
    UNROLL_ALL
    for (int term = EXP_TERMS - 2; term > 0; term -= 2) {
        factorial /= (term + 2) * (term + 1);
        odd = odd * (r * r) + 1 / factorial;
        even = even * (r * r) + term / factorial;
    }
    power.bits <<= FRACTION_BITS;
    return x < least ? 0 : (odd * r + even) * power.real;
}

// For a divisor near 2. NVIDIA's reciprocal has 20 bits, and one step of third order triples those.
OPERATOR real_t divide_by_normal(real_t x, real_t divisor)
{
#if PTX_LEVEL
    real_t inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(divisor));
    real_t error = fma(-divisor, inverse, 1.0);
    return x * fma(inverse, error + error * error, inverse);
#else
    return x / divisor;
#endif
}

// For x of 1 or more; 0 gives a finite number. x is 2^k m with m near 1, and log m is 2 artanh s.
OPERATOR real_t log_of_sum(real_t x)
{
    real_bits_t m = {x}, root_of_half = {0.70710678f};
    int k = (int)((m.bits - root_of_half.bits) >> FRACTION_BITS) & BIAS;
    m.bits = (m.bits - root_of_half.bits) % ((BITS_TYPE)1 << FRACTION_BITS) + root_of_half.bits;
    real_t s = divide_by_normal(m.real - 1, m.real + 1), sum = (real_t)2 / (2 * LOG_TERMS - 1);
    UNROLL_ALL
    for (int term = LOG_TERMS - 1; term > 0; term--)
        sum = sum * (s * s) + (real_t)2 / (2 * term - 1);
    return k * (real_t)LOG_2_HIGH + (k * LOG_2_LOW + s * sum) + 0 * x; // which keeps a NaN
}

// COMBINE, for values or vectors. On x86 a plain comparison is one instruction, and fmin is four. It passes
// over a NaN only in `later`, so with SKIPS_NANS `earlier` must have none.
#define SKIPS_NANS (IS_FLOAT && (OP_MIN || OP_MAX))
#if SKIPS_NANS
#define QUICK_COMBINE(earlier, later) \
    ((OP_MIN ? (later) < (earlier) : (later) > (earlier)) ? (later) : (earlier))
#else
#define QUICK_COMBINE(earlier, later) (COMBINE(earlier, later))
#endif

/* As much float32 arithmetic as one core can do: multiplications and additions on its widest vectors, with nothing to
   load or store, and enough independent chains to keep every unit busy. */
#if defined __AVX512F__
enum { WIDTH = 16 };
#elif defined __AVX__
enum { WIDTH = 8 };
#else
enum { WIDTH = 4 };
#endif
enum { CHAINS = 7 };
typedef float V __attribute__((vector_size(4 * WIDTH)));
volatile V kept;

/* Returns how many operations it did. `one` is 1, which the compiler must not know. */
long spin(long repeats, float one) {
    V products[CHAINS], sums[CHAINS], by = (V){0} + one;
    for (int k = 0; k < CHAINS; k++) products[k] = sums[k] = by + (float)k;
    for (long t = 0; t < repeats; t++)
#pragma GCC unroll 7
        for (int k = 0; k < CHAINS; k++) products[k] *= by, sums[k] += by;
    for (int k = 0; k < CHAINS; k++) kept = products[k], kept = sums[k];
    return repeats * 2 * CHAINS * WIDTH;
}

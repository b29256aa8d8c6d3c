/* Counts the primes below a limit, by trial division. */
#include <stdio.h>
#include <stdlib.h>

static int is_prime(unsigned n)
{
    if (n % 2 == 0)
        return n == 2;
    for (unsigned divisor = 3; divisor * divisor <= n; divisor += 2) {
        if (n % divisor == 0)
            return 0;
    }
    return n > 1;
}

int main(int argc, char **argv)
{
    unsigned limit = argc > 1 ? strtoul(argv[1], NULL, 10) : 0, count = 0;
    for (unsigned n = 0; n < limit; n++)
        count += is_prime(n);
    printf("%u\n", count);
    return 0;
}

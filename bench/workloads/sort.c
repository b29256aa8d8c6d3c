#include "sort.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    printf("%u\n", sort_rounds(argc > 1 ? strtol(argv[1], NULL, 10) : 1));
    return 0;
}

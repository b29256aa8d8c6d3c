/* The work that every tool is given: heapsort of pseudo-random keys, so many times over. */
#pragma once

enum { KEYS = 2000 };

static void sift(unsigned *keys, int root, int end)
{
    for (int child; (child = 2 * root + 1) < end; root = child) {
        child += child + 1 < end && keys[child + 1] > keys[child];
        if (keys[root] >= keys[child])
            return;
        unsigned held = keys[root];
        keys[root] = keys[child];
        keys[child] = held;
    }
}

static unsigned sort_rounds(long rounds)
{
    unsigned keys[KEYS], state = 1, sum = 0;
    while (rounds-- > 0) {
        for (int i = 0; i < KEYS; i++)
            keys[i] = state = state * 1664525 + 1013904223;
        for (int root = KEYS / 2; root-- > 0;)
            sift(keys, root, KEYS);
        for (int end = KEYS; --end > 0;) {
            sum += keys[0];
            keys[0] = keys[end];
            sift(keys, 0, end);
        }
    }
    return sum;
}

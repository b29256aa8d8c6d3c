/* Reads a mapped file a cache line at a time, again and again: as sensitive as a program can be to
 * which physical pages hold the file. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LINE = 64, BYTES_READ = 1 << 29 };

int main(int argc, char **argv)
{
    int file = argc > 1 ? open(argv[1], O_RDONLY) : -1;
    off_t size = lseek(file, 0, SEEK_END);
    const volatile unsigned char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes == MAP_FAILED)
        return 1;
    unsigned sum = 0;
    for (off_t read = 0; read < BYTES_READ; read += size) {
        for (off_t at = 0; at < size; at += LINE)
            sum += bytes[at];
    }
    printf("%u\n", sum);
    return 0;
}

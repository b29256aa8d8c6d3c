// Formats 200,000 numbers with {fmt}, and prints the length of them all.
#include <fmt/format.h>

int main()
{
    size_t length = 0;
    for (int i = 1; i <= 200000; i++)
        length += fmt::format("{}", 1.0 / i).size();
    fmt::print("{}\n", length);
}

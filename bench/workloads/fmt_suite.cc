// 241 cases of {fmt} under Google Benchmark. Only the last one escapes a string.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

template <typename Value> static void add(const std::string &spec, Value value)
{
    auto body = [format = "{:" + spec + "}", value](benchmark::State &state) {
        char text[4096];
        for (auto _ : state)
            benchmark::DoNotOptimize(fmt::format_to(text, fmt::runtime(format), value));
    };
    benchmark::RegisterBenchmark(("format/" + spec).c_str(), body);
}

int main(int argc, char **argv)
{
    for (int width = 1; width <= 30; width++) {
        for (char type : {'b', 'o', 'd', 'x'})
            add(fmt::format("{}{}", width, type), 1234567 * width);
        for (char type : {'a', 'e', 'f', 'g'})
            add(fmt::format(".{}{}", width, type), 1234.567 * width);
    }
    add("?", "Zwölf Boxkämpfer, 十二人のボクサー, δώδεκα πυγμάχοι");
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}

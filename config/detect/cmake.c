/* The programs of a CMake project that link Google Benchmark. */
#include "config/detect/files.h"

#include "util/list.h"

#define MOST_DEPTH 4

/* Captures each command as "name(first argument", and an `if` with its whole condition. */
#define COMMAND "(?i)^\\s*((?:if|elseif)\\s*\\([^)]*|\\w+\\s*\\(\\s*[^\\s)]*)"

typedef struct {
    Starter *starter;
    const char *root;
    char *top;         /* the text of the first CMakeLists.txt */
    GPtrArray *guards; /* the conditions around the command being read; "" for any other block */
    GStrv options;     /* the arguments that switch on the programs */
    GStrv targets, programs;
} Walk;

static bool is_command(const char *command, const char *names)
{
    g_autofree char *pattern = g_strdup_printf("(?i)\\A(?:%s)\\s*\\(", names);
    return text_holds(command, pattern);
}

/* Switches on each option of the project's that the conditions name without a NOT. */
static void add_options(Walk *walk, const char *text)
{
    FOR_EACH (const char, guard, walk->guards) {
        g_auto(GStrv) words = text_capture_all(guard, "(?<!NOT )\\b(\\w+)");
        FOR_EACH_TEXT (word, words) {
            g_autofree char *declaration = g_strdup_printf("(?i:option)\\s*\\(\\s*%s\\s", word);
            g_autofree char *option = g_strdup_printf(" -D%s=ON", word);
            if (text_holds(walk->top, declaration) || text_holds(text, declaration))
                strv_add_once(&walk->options, option);
        }
    }
}

static void add_program(Walk *walk, const char *folder, const char *text, const char *target)
{
    g_autoptr(GString) name = g_string_new(target);
    if (walk->starter->name)
        g_string_replace(name, "${PROJECT_NAME}", walk->starter->name, 0);
    g_autofree char *gathered =
        text_capture(walk->top, "^\\s*set\\s*\\(\\s*CMAKE_RUNTIME_OUTPUT_DIRECTORY\\s+\"?\\$\\{\\w+"
                                "_BINARY_DIR\\}([\\w/]*)");
    g_autofree char *program =
        g_build_filename("build", gathered ? gathered : folder, name->str, NULL);
    g_autofree char *links = g_strdup_printf(
        "link_libraries\\s*\\(\\s*\\Q%s\\E\\s(?:[^)]*[\\s:])?benchmark(_main)?[\\s)]", target);
    if (!text_holds(program, PLAIN_PATH) || !text_holds(text, links))
        return;
    add_options(walk, text);
    strv_add_once(&walk->targets, name->str);
    strv_add_once(&walk->programs, program);
}

static void read_folder(Walk *walk, const char *folder, guint depth)
{
    g_autofree char *path = g_build_filename(".", folder, "CMakeLists.txt", NULL);
    g_autofree char *text = files_read(walk->root, path);
    g_auto(GStrv) commands = text_capture_all(text, COMMAND);
    GPtrArray *guards = walk->guards;
    guint outer = guards->len;
    FOR_EACH_TEXT (command, commands) {
        const char *argument = strchr(command, '(') + 1;
        argument += strspn(argument, " \t\n\"");
        g_autofree char *word = g_strndup(argument, strcspn(argument, "\""));
        g_autofree char *below = g_build_filename(folder, word, NULL);
        if (guards->len > outer && is_command(command, "else|elseif|end(?:if|function|macro)"))
            g_ptr_array_set_size(guards, (int)guards->len - 1);
        if (is_command(command, "if"))
            g_ptr_array_add(guards, (char *)argument);
        else if (is_command(command, "else|elseif|function|macro"))
            g_ptr_array_add(guards, "");
        else if (is_command(command, "add_executable"))
            add_program(walk, folder, text, word);
        else if (is_command(command, "add_subdirectory") && depth < MOST_DEPTH &&
                 !path_is_foreign(below))
            read_folder(walk, below, depth + 1);
    }
    g_ptr_array_set_size(guards, (int)outer);
}

void detect_cmake(Starter *starter, const char *root)
{
    g_autofree char *top = files_read(root, "CMakeLists.txt");
    g_autoptr(GPtrArray) guards = g_ptr_array_new();
    starter->name = text_capture(top, "(?i)^\\s*project\\s*\\(\\s*\"?([\\w.+-]+)");
    Walk walk = {starter, root, top, guards};
    read_folder(&walk, "", 0);
    g_auto(GStrv) options = walk.options, targets = walk.targets, programs = walk.programs;
    if (!programs)
        return;
    g_autofree char *switches = options ? g_strjoinv("", options) : g_strdup("");
    g_autofree char *names = g_strjoinv(" ", targets);
    starter->build = g_strdup_printf("cmake -B build -DCMAKE_BUILD_TYPE=Release%s\n"
                                     "cmake --build build -j$(nproc) --target %s",
                                     switches, names);
    starter->env = "{CFLAGS: -falign-functions=64, CXXFLAGS: -falign-functions=64}"
                   "  # steadies code that an edit only moves";
    g_autofree char *program = starter_choose(starter, "program", programs, NULL);
    starter->run = g_strdup_printf("./%s --benchmark_filter=$cases --benchmark_min_time=0.002 "
                                   "--benchmark_out=bench.json",
                                   program);
    starter->artifacts = g_steal_pointer(&programs);
    starter->harness =
        files_holding(root, NEAR_THE_ROOT "*.{cc,cpp,cxx,cu}", "^\\s*BENCHMARK\\w*\\(");
    starter->format = "google-benchmark";
    starter->results = "bench.json";
    starter->found = "Google Benchmark";
}

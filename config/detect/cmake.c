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
    char *options;     /* the arguments that meet those of the chosen program */
    char *target;
} Walk;

static bool is_command(const char *command, const char *names)
{
    g_autofree char *pattern = g_strdup_printf("(?i)\\A(?:%s)\\s*\\(", names);
    return text_holds(command, pattern);
}

/* A guard can be met only if it asks for nothing but options to be on. */
static char *options_for(const Walk *walk, bool *met)
{
    GString *options = g_string_new(NULL);
    *met = true;
    FOR_EACH (const char, guard, walk->guards) {
        g_auto(GStrv) words = text_capture_all(guard, "(?!AND\\b)\\b(\\w+)");
        *met = *met && *words;
        FOR_EACH_TEXT (word, words) {
            g_autofree char *declaration = g_strdup_printf("(?i:option)\\s*\\(\\s*%s\\s", word);
            if (text_holds(walk->top, declaration))
                g_string_append_printf(options, " -D%s=ON", word);
            else
                *met = false;
        }
    }
    return g_string_free(options, FALSE);
}

static void offer(Walk *walk, const char *folder, const char *text, const char *target)
{
    Starter *starter = walk->starter;
    const char *name =
        starter->name && g_str_equal(target, "${PROJECT_NAME}") ? starter->name : target;
    g_autofree char *gathered =
        text_capture(walk->top, "^\\s*set\\s*\\(\\s*CMAKE_RUNTIME_OUTPUT_DIRECTORY\\s+\"?\\$\\{\\w+"
                                "_BINARY_DIR\\}([\\w/]*)");
    g_autofree char *program = g_build_filename("build", gathered ? gathered : folder, name, NULL);
    if (!starter_offer_program(starter, program))
        return;
    bool met;
    g_free(walk->options);
    walk->options = options_for(walk, &met);
    g_free(walk->target);
    walk->target = g_strdup(name);
    g_autofree char *links =
        g_strdup_printf("link_libraries\\s*\\(\\s*\\Q%s\\E\\s[^)]*\\bbenchmark(_main)?\\b", target);
    starter->format = text_holds(text, links) ? "google-benchmark" : NULL;
    starter->doubtful = (starter->doubtful && !starter->format) || !met;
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
            offer(walk, folder, text, word);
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
    g_autofree char *options = walk.options, *target = walk.target;
    starter->build =
        g_strdup_printf("cmake -B build -DCMAKE_BUILD_TYPE=Release%s\n"
                        "cmake --build build -j$(nproc)%s%s",
                        options ? options : "", target ? " --target " : "", target ? target : "");
    if (starter->format) {
        g_free(starter->run);
        starter->run = g_strdup_printf("./%s --benchmark_filter=$cases --benchmark_min_time=0.002 "
                                       "--benchmark_out=bench.json",
                                       starter->artifact);
        starter->results = "bench.json";
    }
}

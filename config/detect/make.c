#include "config/detect/files.h"

#include "util/list.h"
#include "util/text.h"

/* A line of a recipe in which a compiler links a program, with that program as its group. */
#define LINKING                                                                                    \
    "^\\t[@-]*(?:\\$[({](?:CC|CXX|NVCC|LD|LINK\\.\\w+)[)}]|cc|gcc|g\\+\\+|c\\+\\+|clang(?:\\+\\+)" \
    "?|nvcc)"                                                                                      \
    "(?!.*\\s-(?:c|S|E|shared|ptx|cubin)\\b)(?:\\s.*)?\\s-o(?:\\s+|(?=\\$))(\\S+)"

/* "$(NAME)" as the Makefile sets it, and anything else as it is. */
static char *expand(const char *makefile, const char *word)
{
    g_autofree char *name = text_capture(word, "^\\$[({](\\w+)[)}]$");
    if (!name)
        return g_strdup(word);
    g_autofree char *setting = g_strdup_printf("^%s\\s*[:?]?=\\s*(\\S+)\\s*$", name);
    return text_capture(makefile, setting);
}

void detect_make(Starter *starter, const char *root)
{
    g_auto(GStrv) paths = files_find(root, "{GNUmakefile,makefile,Makefile}");
    g_autofree char *text = files_read(root, *paths);
    g_auto(GStrv) rules = text_capture_all(text, "^([^\\s:=#%]+[ \\t]*:(?!=).*(?:\\n\\t.*)+)");
    g_autofree char *goal = NULL;
    FOR_EACH_TEXT (rule, rules) {
        g_autofree char *word = g_strndup(rule, strcspn(rule, " \t:"));
        g_autofree char *target = expand(text, word);
        g_autofree char *output = text_capture(rule, LINKING);
        if (!target || !output)
            continue;
        /* Any other rule that makes a file of another name is likely a special build. */
        g_autofree char *program = expand(text, g_str_equal(output, "$@") ? word : output);
        bool plain = g_strcmp0(program, target) == 0 ||
                     text_matches((char *[]){"all", "build", "bench*", NULL}, target);
        if (program && plain && starter_offer_program(starter, program)) {
            g_free(goal);
            goal = g_steal_pointer(&target);
        }
    }
    starter->build = g_strjoin(" ", "make -j$(nproc)", goal, NULL);
}

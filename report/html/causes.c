#include "report/html/causes.h"

#include "report/figures.h"
#include "report/html/markup.h"
#include "util/list.h"

#include <math.h>

#define FRAME_HEIGHT 20
#define MOST_LEVELS 256
#define NARROWEST 0.002

/* A change of less than this share of the whole is as likely to be the sampling's noise. */
#define LEAST_CHANGE 0.01

void html_diff(GString *out, const char *diff)
{
    if (!*diff) {
        html(out, "<p class='note'>Only the numbers of registers, or the scheduling, differ.</p>");
        return;
    }
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    html(out, "<pre class='diff'>");
    FOR_EACH_TEXT (line, lines) {
        const char *tag = *line == '+' ? "ins" : *line == '-' ? "del" : *line == '@' ? "i" : NULL;
        if (tag)
            html(out, "<%s>%s</%s>\n", tag, line, tag);
        else
            html(out, "%s\n", line);
    }
    html(out, "</pre>");
}

/* Neighbours in the sorted list of stacks that share their frames down to `level`. */
typedef struct {
    const CallStack *const *first, *const *end;
    guint level;
    double seconds[SIDE_COUNT];
    double left, width; /* in seconds */
} Frame;

/* A stack is as wide as its longer side, so that what head no longer calls stays in sight. */
static double width_of(const CallStack *stack)
{
    return fmax(fmax(stack->seconds[SIDE_BASE], stack->seconds[SIDE_HEAD]), 0);
}

static void draw_frame(GString *out, const Frame *frame, double whole)
{
    const char *name = (*frame->first)->frames[frame->level];
    double change = frame->seconds[SIDE_HEAD] - frame->seconds[SIDE_BASE];
    const char *tone = fabs(change) < LEAST_CHANGE * whole ? "plain"
                       : change > 0                        ? "worse"
                                                           : "better";
    g_autofree char *base = figure_quantity(frame->seconds[SIDE_BASE], UNIT_SECONDS);
    g_autofree char *head = figure_quantity(frame->seconds[SIDE_HEAD], UNIT_SECONDS);
    html(out,
         "<svg class='%s' x='%.2f%%' y='%u' width='%.2f%%' height='%d'><title>%s: %s → %s</title>"
         "<rect width='100%%' height='100%%' fill-opacity='%.2f'/>"
         "<text x='4' y='14'>%s %s → %s</text></svg>\n",
         tone, 100 * frame->left / whole, frame->level * FRAME_HEIGHT, 100 * frame->width / whole,
         FRAME_HEIGHT, name, base, head, 0.12 + 0.4 * fabs(change) / frame->width, name, base,
         head);
}

/* Draws what `caller` calls, one level down, and returns how many levels there are. */
static guint draw_callees(GString *out, const Frame *caller, guint level, double whole)
{
    guint levels = level;
    Frame frame = {.end = caller->first, .left = caller->left};
    while (frame.end < caller->end && level < MOST_LEVELS) {
        frame = (Frame){frame.end, frame.end, level, .left = frame.left + frame.width};
        const char *name = (*frame.first)->frames[level];
        for (; frame.end < caller->end && g_strcmp0((*frame.end)->frames[level], name) == 0;
             frame.end++) {
            FOR_EACH_SIDE (side)
                frame.seconds[side] += fmax((*frame.end)->seconds[side], 0);
            frame.width += width_of(*frame.end);
        }
        if (!name || !(frame.width > NARROWEST * whole))
            continue;
        draw_frame(out, &frame, whole);
        guint below = draw_callees(out, &frame, level + 1, whole);
        levels = MAX(levels, below);
    }
    return levels;
}

static int by_frames(const void *first, const void *second)
{
    char **a = (*(CallStack *const *)first)->frames, **b = (*(CallStack *const *)second)->frames;
    for (; *a && g_strcmp0(*a, *b) == 0; a++)
        b++;
    return g_strcmp0(*a, *b);
}

void html_flame_graph(GString *out, const BenchmarkRun *run)
{
    g_autoptr(GPtrArray) stacks = g_ptr_array_new();
    double whole = 0;
    FOR_EACH (CallStack, stack, run->stacks) {
        g_ptr_array_add(stacks, stack);
        whole += width_of(stack);
    }
    if (!stacks->len)
        return;
    g_ptr_array_sort(stacks, by_frames);
    const CallStack *const *first = (const CallStack *const *)stacks->pdata;
    g_autoptr(GString) frames = g_string_new(NULL);
    guint levels = draw_callees(frames, &(Frame){first, first + stacks->len}, 0, whole);
    html(out,
         "<details class='card' open><summary>Flame graph</summary><p>The CPU time of %s, base → "
         "head. Each function stands above those that it calls, and is as wide as the longer of "
         "its times. Red takes longer on head, and green less.</p>\n"
         "<svg class='flames' width='100%%' height='%u'>\n",
         run->name, levels * FRAME_HEIGHT);
    g_string_append(out, frames->str);
    html(out, "</svg><p class='readout'>Select a function to see its whole name.</p></details>\n");
}

#include "engine/pushed_line.h"

#include "runner/git/diff.h"
#include "util/file.h"
#include "util/list.h"

#define LONGEST_SOURCE (16 * MEBIBYTE)

SourceLine line_as_pushed(const Pipeline *pipeline, SourceLine line)
{
    Repository *repository = pipeline->repository;
    const Revision *head = &pipeline->comparison->sides[SIDE_HEAD];
    const char *pushed = pipeline->result->origin.pull_request_head;
    if (!line.file || !repository || !pushed || head->dirty || !strv_has(head->parents, pushed))
        return line;
    g_autoptr(GString) merged = NULL, own = NULL;
    if (!repository_read_at(repository, head->commit, line.file, LONGEST_SOURCE, &merged, NULL) ||
        !merged || !repository_read_at(repository, pushed, line.file, LONGEST_SOURCE, &own, NULL))
        return line;
    line.number = diff_former_line(own ? own->str : "", merged->str, line.number);
    return line.number ? line : (SourceLine){0};
}

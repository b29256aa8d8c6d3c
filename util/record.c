/* The life of a record in memory. Its JSON is in record_json.c. */
#include "util/record.h"

#include "util/facts.h"

#include <math.h>
#include <stddef.h>

typedef struct {
    const RecordType *type;
    max_align_t record[];
} Boxed;

static Boxed *box_of(const void *record)
{
    return (Boxed *)((char *)record - offsetof(Boxed, record));
}

static void initialise(const RecordType *type, void *record)
{
    for (const Field *field = type->fields; field->name; field++) {
        void *slot = G_STRUCT_MEMBER_P(record, field->offset);
        if (field->type == FIELD_NUMBER)
            *(double *)slot = NAN;
        else if (field->type == FIELD_TEXTS)
            *(GStrv *)slot = g_new0(char *, 1);
        else if (field->type == FIELD_NUMBERS)
            *(GArray **)slot = g_array_new(FALSE, FALSE, sizeof(double));
        else if (field->type == FIELD_CHOICES)
            *(GArray **)slot = g_array_new(FALSE, FALSE, sizeof(int));
        else if (field->type == FIELD_FACTS)
            *(Facts **)slot = facts_new();
        else if (field->type == FIELD_RECORDS)
            *(GPtrArray **)slot = record_list_new();
        else if (field->type == FIELD_RECORD)
            initialise(field->record, slot);
    }
}

static void release(const RecordType *type, void *record)
{
    for (const Field *field = type->fields; field->name; field++) {
        void *slot = G_STRUCT_MEMBER_P(record, field->offset);
        if (field->type == FIELD_TEXT)
            g_free(*(char **)slot);
        else if (field->type == FIELD_TEXTS)
            g_strfreev(*(GStrv *)slot);
        else if (field->type == FIELD_NUMBERS || field->type == FIELD_CHOICES)
            g_array_unref(*(GArray **)slot);
        else if (field->type == FIELD_FACTS || field->type == FIELD_RECORDS)
            g_ptr_array_unref(*(GPtrArray **)slot);
        else if (field->type == FIELD_RECORD)
            release(field->record, slot);
    }
}

static void *copy_element(const void *record, void *unused G_GNUC_UNUSED)
{
    return record_copy(record);
}

/* Turns a shallow copy into a deep one. */
static void unshare_fields(const RecordType *type, void *record)
{
    for (const Field *field = type->fields; field->name; field++) {
        void *slot = G_STRUCT_MEMBER_P(record, field->offset);
        if (field->type == FIELD_TEXT)
            *(char **)slot = g_strdup(*(char **)slot);
        else if (field->type == FIELD_TEXTS)
            *(GStrv *)slot = g_strdupv(*(GStrv *)slot);
        else if (field->type == FIELD_NUMBERS || field->type == FIELD_CHOICES)
            *(GArray **)slot = g_array_copy(*(GArray **)slot);
        else if (field->type == FIELD_FACTS)
            *(Facts **)slot = facts_copy(*(Facts **)slot);
        else if (field->type == FIELD_RECORDS)
            *(GPtrArray **)slot = g_ptr_array_copy(*(GPtrArray **)slot, copy_element, NULL);
        else if (field->type == FIELD_RECORD)
            unshare_fields(field->record, slot);
    }
}

void *record_new(const RecordType *type)
{
    Boxed *box = g_malloc0(sizeof *box + type->size);
    box->type = type;
    initialise(type, box->record);
    return box->record;
}

void *record_copy(const void *record)
{
    const Boxed *original = box_of(record);
    Boxed *box = g_memdup2(original, sizeof *box + original->type->size);
    unshare_fields(box->type, box->record);
    return box->record;
}

void record_free(void *record)
{
    if (!record)
        return;
    release(box_of(record)->type, record);
    g_free(box_of(record));
}

GPtrArray *record_list_new(void)
{
    return g_ptr_array_new_with_free_func(record_free);
}

void *record_append(GPtrArray *list, const RecordType *type)
{
    void *record = record_new(type);
    g_ptr_array_add(list, record);
    return record;
}

void record_assign(const RecordType *type, void *to, const void *from)
{
    release(type, to);
    memcpy(to, from, type->size);
    unshare_fields(type, to);
}

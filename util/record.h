/* A struct described once, by a table of its fields, from which it is made, copied, freed, written
 * as JSON and read back. A field added to the table cannot be forgotten in one of the five.
 *
 * In a record, lists and maps are never NULL, absent text is NULL, and an absent number is NaN.
 * A record owns everything that it points to. */
#pragma once

#include "util/json.h"

typedef enum {
    FIELD_TEXT,    /* char * */
    FIELD_FLAG,    /* bool */
    FIELD_INTEGER, /* gint64, exact to 2^53 */
    FIELD_TIME,    /* gint64 Unix seconds, 0 when unknown; ISO 8601 in JSON */
    FIELD_NUMBER,  /* double */
    FIELD_CHOICE,  /* an enum, spelled by `choices` */
    FIELD_TEXTS,   /* GStrv */
    FIELD_NUMBERS, /* GArray of double */
    FIELD_CHOICES, /* GArray of an enum */
    FIELD_FACTS,   /* Facts * */
    FIELD_RECORD,  /* a struct of type `record`, held by value */
    FIELD_RECORDS, /* GPtrArray of records of type `record` */
} FieldType;

typedef struct RecordType RecordType;

typedef struct {
    const char *name;
    size_t offset;
    FieldType type;
    bool required; /* JSON without it is refused */
    const char *const *choices;
    const RecordType *record;
} Field;

struct RecordType {
    size_t size;
    const Field *fields; /* ends at a field without a name */
};

#define FIELD(Struct, member, ...)                                                                 \
    {                                                                                              \
        G_STRINGIFY(member), offsetof(Struct, member), __VA_ARGS__                                 \
    }

void *record_new(const RecordType *type);

/* A record from record_new knows its type, so these need not be told. */
void *record_copy(const void *record);
void record_free(void *record);

/* An empty list that owns its records, and a new record at the end of one. */
GPtrArray *record_list_new(void);
void *record_append(GPtrArray *list, const RecordType *type);

/* Overwrites `to`, which may be a struct inside a record, with a deep copy of `from`. */
void record_assign(const RecordType *type, void *to, const void *from);

/* Adds the fields to a JSON object, but for the one that is `left_out`, and returns it. A NULL list
 * is written as an empty one. */
cJSON *record_write_without(const char *left_out, const RecordType *type, const void *record,
                            cJSON *object);
#define record_write(type, ...) record_write_without(NULL, type, __VA_ARGS__)

/* Fills a fresh record from JSON that nobody vouches for. Unknown members are passed over. */
bool record_read(const RecordType *type, void *record, const cJSON *object, GError **error);

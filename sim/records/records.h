/* The org's records. Every write, by any route, comes through here: it is validated, stamped and
 * stored, and at commit it is told to the listeners.
 *
 * Writes happen between records_begin() and records_commit() or records_rollback(). These nest: an
 * inner pair is a savepoint, and only the outermost commit is heard. A refused write changes
 * nothing, sets one of Salesforce's errors and leaves the transaction open. No transaction stays open across
 * a turn of the loop. */
#pragma once

#include "sim/records/record.h"

#include <sqlite3.h>

struct records;

/* How long the recycle bin keeps a record. */
enum { RECYCLE_BIN_DAYS = 15 };

/* How the origin of a Bulk job's writes begins. */
#define WRITER_ORIGIN_BULK "com/salesforce/api/bulkapi/"

/* Who writes. The texts are borrowed until the transaction ends. */
struct writer {
    const char *user_id; /* NULL for the first user, record_id_make(id, "005", 1) */
    const char *origin;  /* a change event's changeOrigin; NULL for none */
    bool system;         /* may set read-only fields, Id included, and write any object */
    bool quiet;          /* loads what was there all along: no listener hears of it */
};

enum change_kind { CHANGE_CREATE, CHANGE_UPDATE, CHANGE_DELETE, CHANGE_UNDELETE };

/* Whole records, of the same object. */
struct change {
    enum change_kind kind;
    const struct record *before; /* for an update or delete, else NULL */
    const struct record *after;  /* never NULL; for a delete, the last values */
};

/* Borrowed for the length of the call. */
struct commit {
    const char *user_id;
    const char *origin; /* never NULL */
    int64_t time_ms;    /* in whole seconds; the records' LastModifiedDate unless it commits late */

    /* One for each record, in the order first written: the first kind with the final values, but a
     * delete if it ends deleted, and none if it was neither there before nor is after. */
    const struct change *changes;
    size_t change_count;

    /* Each write as it was made. */
    const struct change *writes;
    size_t write_count;
};

/* Called inside the SQLite transaction, just before it commits. Must not write records. */
typedef void records_listener(void *data, const struct commit *commit);

/* Called with the whole record before it is created (`before` is NULL) or updated. It may change the
 * record, or refuse it with sf_fail(). */
typedef bool records_guard(void *data, struct record *record, const struct record *before, GError **error);

/* A definition brings stored records into line with the objects that it changes. */
extern const struct part records_part;
struct records *records_new(const struct part_env *env, const struct meta *meta);

/* A field whose change of type emptied some of its values. */
struct value_loss {
    const struct object *object;
    const struct field *field;
    int64_t count;
};

/* Of struct value_loss, by object, for the definition last prepared. Borrowed. */
const GArray *records_losses(const struct records *records);

/* Listeners are called in the order added. An object has one guard; its name is borrowed. */
void records_listen(struct records *records, records_listener *listener, void *data);
void records_set_guard(struct records *records, const char *object, records_guard *guard, void *data);

/* Its one callback is called when an outermost transaction is over, whichever way it ended. */
void records_on_end(struct records *records, void (*callback)(void *data), void *data);

/* `writer` counts for the outermost call only; NULL is the first user. */
void records_begin(struct records *records, const struct writer *writer);
void records_commit(struct records *records);
void records_rollback(struct records *records);

/* Commits if `ok`, else rolls back. Returns `ok`. */
bool records_end(struct records *records, bool ok);

/* Ends the outermost transaction so that it takes effect `delay_ms` later by the calendar. Its records
 * keep the timestamps of now, stay unseen till then, and are locked against other writers. */
void records_commit_late(struct records *records, int64_t delay_ms);

/* The time before which nothing more will appear: now, or that of the oldest transaction yet to commit. */
int64_t records_settled_ms(const struct records *records);

/* `given` holds the fields to write and is only read. `id` receives the record's ID, and may be NULL. */
bool records_create(struct records *records, const struct record *given, char id[RECORD_ID_SIZE],
                    GError **error);
bool records_update(struct records *records, const char *id, const struct record *given, GError **error);

/* Updates the record whose `key` has the value in `given`, or creates it. Several matches are
 * DUPLICATE_EXTERNAL_ID. */
bool records_upsert(struct records *records, const struct field *key, const struct record *given,
                    char id[RECORD_ID_SIZE], bool *created, GError **error);

/* Moves a record, with the children that depend on it, into the recycle bin and out again. */
bool records_delete(struct records *records, const char *id, GError **error);
bool records_undelete(struct records *records, const char *id, GError **error);

/* Deletes a record, and takes it out of the recycle bin for good. */
bool records_hard_delete(struct records *records, const char *id, GError **error);

/* The caller's own copy, or NULL if it is missing or deleted. Takes either form of ID. */
struct record *records_get(struct records *records, const char *id);

struct record *records_get_as(struct records *records, const char *id, const char *reader_id);

bool records_exists(struct records *records, const char *id);

/* The records outside the recycle bin whose `field` is `value`, or all if `field` is NULL, oldest
 * first. The caller unrefs the array, which owns them. */
GPtrArray *records_find(struct records *records, const struct object *object, const struct field *field,
                        struct value value);

GPtrArray *records_find_as(struct records *records, const struct object *object, const struct field *field,
                           struct value value, const char *reader_id);

int64_t records_count(struct records *records, const struct object *object);

/* Sets the formula fields of a stored record for the user `reader_id`, who is `$User` in them. "" stands for
 * the first user, for whom records_get() and records_find() compute. */
void records_compute(struct records *records, struct record *record, const char *reader_id);

/* The object behind the parent relationship `name` of `object`, and its lookup; NULL if there is none. For a
 * polymorphic lookup it is the usual object, unless the name has another, as in `Who:Lead` or `Lead:Who`. */
const struct object *records_parent(const struct records *records, const struct object *object,
                                    const char *name, const struct field **lookup);

/* Whether loaded records may point to missing ones of this object. Exports name profiles, price books and the
 * like that were not exported with them. */
static inline bool records_may_lack(const struct object *object)
{
    return (object->flags & (OBJECT_BUILT_IN | OBJECT_CORE)) == OBJECT_BUILT_IN;
}

/* Points `lookup` at the one record whose `key` has the value that it has in `parent`. */
bool records_link(struct records *records, struct record *record, const struct field *lookup,
                  const struct record *parent, const struct field *key, GError **error);

/* As record_read_member() and record_read_entry(), but a lookup may also be given as a field of its parent:
 * `Account: {Ext__c: A-1}`. While `checking`, the parent need not exist. */
bool records_read_member(struct records *records, struct record *record, const char *name, const json_t *json,
                         GError **error);
bool records_read_entry(struct records *records, struct record *record, const struct node_entry *entry,
                        bool checking, GError **error);

/* Turns the Salesforce error just set into a user's mistake at `at`. Returns false. */
bool records_blame(const struct node *at, GError **error);

/* For readers that write their own SQL on `org->db`.
 *
 * An object's table has its name, and a column with the name of each stored field, holding values as
 * `enum value_kind` says. Names need only double quotes round them. Rowids rise in order of creation,
 * and checkboxes are never NULL. Every table has IsDeleted, which is 1 in the
 * recycle bin. Text columns compare by the collation RECORDS_COLLATION, which is text_compare(),
 * except IDs, lookups and case-sensitive fields, which are binary. */
#define RECORDS_COLLATION "nocase_unicode"

/* A field with a `formula` and a blob have a column too, but are read as RECORDS_FIELD_OF(id, 'Name',
 * reader). RECORDS_NAME_FIELD_OF(id, 'Name', reader) gives a field of meta_name_object() for a record outside
 * the recycle bin. `reader` is as for records_compute(). Their results have no collation. */
#define RECORDS_FIELD_OF "field_of"
#define RECORDS_NAME_FIELD_OF "name_field_of"

/* Tables are made on demand: call this before each use of one. Cheap once it exists. */
void records_need_table(struct records *records, const struct object *object);

/* Indexes are too: call this before each use of a field that you filter or join on, Id included. */
void records_need_index(struct records *records, const struct object *object, const struct field *field);

/* Text is borrowed: by the statement until it is reset, and from it until its next step. */
void value_bind(sqlite3_stmt *statement, int parameter, const struct value *value);
struct value value_of_column(sqlite3_stmt *statement, int column);

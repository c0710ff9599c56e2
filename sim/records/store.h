/* The inside of the record store, shared by the files of sim/records only. */
#pragma once

#include "sim/db/database.h"
#include "sim/errors.h"
#include "sim/records/records.h"

/* The row last stored or read, since children come in runs and an update follows a read. */
struct known_row {
    char id[RECORD_ID_SIZE]; /* or "" */
    int64_t rowid;
    bool deleted;
};

/* A statement names only the columns that need it, since most of an object's fields are never used. */
struct column {
    bool filled;  /* some row may have a value in it */
    bool updated; /* some update has changed it */
    bool indexed;
    sqlite3_stmt *find;
};

/* One object's table. Its statements are prepared at first use, and dropped when their columns change. */
struct table {
    struct records *records;
    struct database *db;
    const struct object *object; /* NULL once the object has been removed */
    bool exists;
    struct column *columns; /* by field */
    sqlite3_stmt *insert, *update, *state;
    struct record *blank; /* see derive_blank(); NULL until it is needed */
    bool has_auto_numbers;
    uint64_t last_serial; /* a rollback does not give numbers back */
    int64_t next_purge_ms;
    struct known_row known;
};

struct listener {
    records_listener *call;
    void *data;
};

struct guard {
    const char *object;
    records_guard *call;
    void *data;
};

struct records {
    struct part_env env;
    const struct meta *meta;
    GPtrArray *tables; /* by slot, with holes */
    GArray *listeners;
    GArray *guards;
    void (*on_end)(void *data);
    void *on_end_data;
    char first_user[RECORD_ID_SIZE];
    GArray *losses; /* see records_losses() */
    bool has_recycle_bin_tables;
    sqlite3_stmt *remember; /* what a delete did to a child */

    unsigned transaction_count;

    /* The open transaction. */
    GArray *marks; /* for each level, how many writes came before it */
    struct writer writer;
    int64_t time_ms;
    GArray *writes;      /* of struct change, owning the records */
    bool schema_changed; /* so a rollback may have taken tables away */
    sqlite3_stmt *begin, *release, *undo;

    GPtrArray *late;   /* transactions that have yet to commit */
    GHashTable *locks; /* what they hold */
};

#define TEXT_VALUE(t) ((struct value){VALUE_TEXT, .text = (t)})
#define INTEGER_VALUE(i) ((struct value){VALUE_INTEGER, .integer = (i)})
#define NUMBER_VALUE(n) ((struct value){VALUE_NUMBER, .number = (n)})
#define NULL_VALUE ((struct value){VALUE_NULL})

static inline bool record_is_deleted(const struct record *record)
{
    const struct field *field = record->object->is_deleted;
    return field && record->values[field->index].integer;
}

/* table.c */

enum row_state { ROW_MISSING, ROW_LIVE, ROW_DELETED };

/* The object's table, made if need be. */
struct table *table_of(struct records *records, const struct object *object);

/* NULL if nothing has asked for the object's table, which then has no rows. */
struct table *table_known(const struct records *records, const struct object *object);

void table_bind_object(struct table *table, const struct object *object);
void table_free(void *table);

/* Drops whatever a rollback may have made untrue. */
void table_forget(struct records *records);

/* Appends a column's type and collation. */
void table_write_column_type(GString *sql, const struct field *field);

/* No fewer than the rows that the object has. */
uint64_t table_most_rows(const struct records *records, const struct object *object);

/* rows.c */

/* Finalizes the table's statements. */
void table_drop_statements(struct table *table);

void table_insert(struct table *table, const struct record *record);

/* `stored` is what the row holds now, or NULL if that is not known. */
void table_update(struct table *table, const struct record *record, const struct record *stored);
enum row_state table_state(struct table *table, const char *id);

/* At most `most` records in `state` whose `field` is `value`; all of them if `field` is NULL. */
GPtrArray *table_find(struct records *records, const struct object *object, const struct field *field,
                      const struct value *value, enum row_state state, guint most);

/* The record with an ID of either form, deleted or not. Fails as a write to a missing record does. */
struct record *table_load(struct records *records, const char *id, GError **error);

/* transaction.c */

/* Takes both records. */
void transaction_log(struct records *records, enum change_kind kind, struct record *before,
                     struct record *after);
GArray *transaction_new_log(void);

/* Sets the modification time and user, unless `given` has them. `given` may be NULL. */
void transaction_stamp(const struct records *records, struct record *record, const struct record *given);

/* validate.c */

bool validate_writable(const struct records *records, const struct record *given, GError **error);

/* Checks the record as it would be stored. `before` is NULL for a new one. */
bool validate_record(struct records *records, struct record *record, const struct record *before,
                     GError **error);

bool validate_unique(struct records *records, const struct record *record, const struct field *field,
                     GError **error);

/* derive.c */

/* A record with the object's defaults, in which only the auto-numbers are unset. */
struct record *derive_blank(const struct object *object);
void derive_numbers(struct record *record, uint64_t serial, int64_t now_ms);

/* Brings the fields that follow from others up to date. */
void derive_fields(struct record *record, const struct record *given, const struct record *before,
                   int64_t now_ms);

/* recycle_bin.c */

/* Removes for good what has been in the recycle bin too long. */
void recycle_bin_purge(struct records *records, struct table *table);
void recycle_bin_need_tables(struct records *records);

/* late.c */

/* What a transaction that has yet to commit keeps others from doing, from least to most. */
enum lock { LOCK_NONE, LOCK_NO_DELETE, LOCK_NO_WRITE, LOCK_NO_REFERENCE };

/* Fails with UNABLE_TO_LOCK_ROW if the record is held at `lock` or above. */
bool late_check(const struct records *records, const char *id, enum lock lock, GError **error);
bool late_check_unique(const struct records *records, const struct record *record, const struct field *field,
                       GError **error);
void late_follow_objects(struct records *records);
void late_free(void *data);

/* migrate.c */

/* The phases of records_part. */
bool migrate_prepare(void *self, const struct node *definition, GError **error);
void migrate_commit(void *self, const struct node *definition);
void migrate_abandon(void *self);

/* Sets a field from a value of another type. False if it does not fit, which leaves the field empty. */
bool migrate_value(struct record *record, const struct field *field, enum field_type from,
                   const struct value *value);

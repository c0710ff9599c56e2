/* The inside of the record store, shared by the files of sim/records only. */
#pragma once

#include "sim/db/database.h"
#include "sim/errors.h"
#include "sim/formula/formula.h"
#include "sim/records/records.h"

/* The row last stored or read, since children come in runs and an update follows a read. */
struct known_row {
    char id[RECORD_ID_SIZE]; /* or "" */
    int64_t rowid;           /* 0 while it waits */
    bool deleted;
};

/* Two statements for the rows that have a value: one searches, and one checks the row that a key map names.
 */
struct selects {
    sqlite3_stmt *in_any_row, *in_one_row;
};

/* A statement names only the columns that need it, since most of an object's fields are never used. */
struct column {
    bool filled;  /* some row may have a value in it */
    bool updated; /* some update has changed it */
    bool indexed;
    struct selects find;
};

/* See waiting.c. */
struct waiting_rows {
    GPtrArray *rows;
    guint stored;
};

/* One object's table. Its statements are prepared at first use, and dropped when their columns change. */
struct table {
    struct records *records;
    struct database *db;
    const struct object *object; /* NULL once the object has been removed */
    bool exists;
    struct column *columns; /* by field */
    sqlite3_stmt *insert, *update;
    struct selects state;
    struct waiting_rows waiting;
    struct key_map *keys; /* see keys.c */
    struct record *blank; /* see derive_blank(); NULL until it is needed */
    bool has_auto_numbers;
    uint64_t last_serial; /* a rollback does not give numbers back */
    int64_t next_purge_ms;
    struct known_row known;
};

struct commit_listener {
    records_listener *call;
    void *data;
};

struct save_guard {
    const char *object;
    records_guard *call;
    void *data;
};

struct savepoint {
    uint64_t number; /* from `savepoint_count` */
    guint writes_before;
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
    struct node *labels, *earlier_labels; /* the org key, and what it was before the last definition */
    GHashTable *automations;              /* by object */
    const struct automation *last_automation;
    GString *formula_text;
    GHashTable *warned; /* of what cannot be computed */
    unsigned save_depth;
    GArray *losses; /* see records_losses() */
    bool has_recycle_bin_tables;
    sqlite3_stmt *remember; /* what a delete did to a child */

    unsigned transaction_count;
    uint64_t savepoint_count;
    GString *packed_row; /* scratch */

    /* The open transaction. */
    GArray *savepoints; /* of struct savepoint, the outermost first */
    struct writer writer;
    int64_t time_ms;
    GArray *writes;         /* of struct change, owning the records */
    bool schema_changed;    /* so a rollback may have taken tables away */
    bool keeps_stored_rows; /* some table has rows that waited and have been stored */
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

/* Making a table, statement or index costs as much as a hundred writes, and most orgs stay tiny. */
enum { ROWS_WORTH_AN_INDEX = 32 };

/* The object's table, which SQLite then has with all its rows. */
struct table *table_of(struct records *records, const struct object *object);

/* The same, but SQLite may lack the table or its newest rows. The functions here see to that themselves. */
struct table *table_named(struct records *records, const struct object *object);

/* NULL if nothing has asked for the object's table, which then has no rows. */
struct table *table_known(const struct records *records, const struct object *object);

void table_bind_object(struct table *table, const struct object *object);
void table_free(void *table);

bool table_is_stored(const struct records *records, const char *name);

/* Drops whatever a rollback to the savepoint of this number has made untrue. */
void table_forget(struct records *records, uint64_t savepoint);

bool table_ignores_case(const struct field *field);

/* Appends a column's type and collation. */
void table_write_column_type(GString *sql, const struct field *field);

/* No fewer than the rows that the object has. */
uint64_t table_most_rows(struct records *records, const struct object *object);

/* rows.c */

/* Finalizes the table's statements. */
void table_drop_statements(struct table *table);

static inline struct value column_default(const struct field *field)
{
    return field->type == FIELD_CHECKBOX ? INTEGER_VALUE(0) : NULL_VALUE;
}

static inline bool is_column_default(const struct field *field, const struct value *value)
{
    return value_is_empty(value) || (field->type == FIELD_CHECKBOX && !value->integer);
}

/* Notes that some row has a value for the field of this index. */
void table_fill_column(struct table *table, size_t index);

/* Without a data folder the row waits. */
void table_insert(struct table *table, const struct record *record);

/* These give SQLite a new row at once. For the second, its columns must have been filled. */
void table_store_record(struct table *table, const struct record *record);
void table_store_row(struct table *table, const struct value *values);

/* `stored` is what the row holds now, or NULL if that is not known. */
void table_update(struct table *table, const struct record *record, const struct record *stored);
enum row_state table_state(struct table *table, const char *id);

/* At most `most` records in `state` whose `field` is `value`; all of them if `field` is NULL. */
GPtrArray *table_find(struct records *records, const struct object *object, const struct field *field,
                      const struct value *value, enum row_state state, guint most);

/* The record with an ID of either form, deleted or not. Fails as a write to a missing record does. */
struct record *table_load(struct records *records, const char *id, GError **error);

/* waiting.c */

void waiting_add(struct table *table, const struct record *record);

/* The waiting row at `index`, as a new record. */
struct record *waiting_record(const struct table *table, guint index);

/* The table must exist. */
void waiting_store(struct table *table);
void waiting_forget_stored(struct table *table);

/* Drops the rows written since the savepoint. Returns whether it undid the storing of an older one. */
bool waiting_roll_back(struct table *table, uint64_t savepoint);

/* keys.c */

enum { KEY_IN_NO_ROW = 0, KEY_IN_ANY_ROW = -1 };

/* One of those two, or the rowid of the only row that may have the value. */
int64_t keys_find(struct table *table, const struct field *field, const struct value *value);

/* Call for each row that is written. `rowid` is 0 for one that waits. */
void keys_note(struct table *table, const struct value *values, int64_t rowid);
void keys_roll_back(struct table *table, uint64_t savepoint);
void keys_clear(struct table *table);

/* transaction.c */

/* Takes both records. */
void transaction_log(struct records *records, enum change_kind kind, struct record *before,
                     struct record *after);
void transaction_log_at(struct records *records, guint place, enum change_kind kind, struct record *before,
                        struct record *after);
GArray *transaction_new_log(void);

/* Sets the modification time and user, unless `given` has them. `given` may be NULL. */
void transaction_stamp(const struct records *records, struct record *record, const struct record *given);

/* save.c */

/* A write that the org makes itself, of what nobody else may write. Takes `stored`, which is NULL for a
 * create. `id` may be NULL. */
bool save_derived(struct records *records, struct record *stored, const struct record *given,
                  char id[RECORD_ID_SIZE], GError **error);

/* validate.c */

bool validate_writable(const struct records *records, const struct record *given, const struct record *before,
                       GError **error);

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

/* automation.c */

/* A formula, with the field or rule that it belongs to. */
struct computation {
    struct formula *formula;
    const struct field *field;
    const struct validation_rule *rule;
};

/* A roll-up summary, as its children see it. */
struct summary {
    const struct object *parent, *child;
    const struct field *field, *lookup;
    const struct roll_up *roll_up; /* the field's own, or one of its `read_roll_ups` */
    struct formula *value, *where; /* either may be NULL */
};

/* What of an object's formulas and roll-ups can be computed. */
struct automation {
    const struct object *object;
    struct formula **on_read; /* by field; see automation_formula() */
    bool has_on_read;
    GArray *on_save;        /* of struct computation, defaults included, in the order of the fields */
    GArray *rules;          /* of struct computation */
    GArray *summaries;      /* of struct summary: those of other objects that sum this one up */
    GArray *read_summaries; /* likewise, but see automation_read_summaries() */
    const struct field *blob;
};

/* Borrowed until the next definition. */
const struct automation *automation_of(struct records *records, const struct object *object);

/* The formula of a field that has one, or NULL if it cannot be computed. */
const struct formula *automation_formula(struct records *records, const struct object *object,
                                         const struct field *field);

/* Of struct summary: the `read_roll_ups` of other objects that sum this one up. */
const GArray *automation_read_summaries(struct records *records, const struct object *child);

GHashTable *automation_table_new(void);

/* Forgets them all, and refuses or warns of what the org file's own formulas get wrong. */
bool automation_prepare(struct records *records, const struct node *definition, GError **error);
void automation_forget(struct records *records);

/* compute.c */

/* `before` is NULL unless the record is being updated. A text is kept in `text`. False for #Error!. */
bool compute(struct records *records, const struct formula *formula, const struct record *record,
             const struct record *before, struct value *result, GString *text);

/* Sets the fields that formulas give at a save. */
void compute_on_save(struct records *records, struct record *record, const struct record *given,
                     const struct record *before);
bool compute_rules(struct records *records, const struct record *record, const struct record *before,
                   GError **error);
void compute_add_sql_functions(struct records *records);

/* roll_up.c */

/* Whether a write of this record, which may be NULL, can change a parent. */
bool roll_up_concerns(struct records *records, const struct record *child);

/* Updates the parents of a child that has changed. `before` or `after` is NULL if the child was or is not
 * there. Parents whose IDs are in `spared`, which may be NULL, are left alone. */
bool roll_up_child(struct records *records, const struct record *before, const struct record *after,
                   GHashTable *spared, GError **error);

/* Works out a stored record's roll-ups afresh, unheard. Returns whether any has changed. */
bool roll_up_refresh(struct records *records, struct record *parent);
void roll_up_refresh_all(struct records *records);

/* The value of a field that has `read_roll_ups`. */
struct value roll_up_read(struct records *records, const struct record *parent, const struct field *field);

/* Whether the org computes this field, so that a value given for it does not count. */
bool roll_up_owns(struct records *records, const struct field *field);

/* files.c */

/* Checks the content of a file that is being saved, and sets its size and checksum. */
bool files_measure(struct record *record, const struct field *blob, GError **error);

/* Whether the record is a new version of a file, and makes its document or brings that up to date. */
bool files_is_version(const struct record *record, const struct record *before);
bool files_add_version(struct records *records, struct record *version, GError **error);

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

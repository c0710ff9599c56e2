#include "sim/api/skyvva/posting.h"

#include "base/journal.h"
#include "sim/api/skyvva/package.h"
#include "sim/errors.h"
#include "sim/warning.h"
#include "wire/entry.h"

enum { RECORDS_PER_COMMIT = 200 };

static const char *const message_status_names[] = {"Completed", "Failed", "Pending"};

enum message_field {
    INTERFACE,
    BASKET,
    TRANSFER_ID,
    STATUS,
    COMMENT,
    WHOLE_COMMENT,
    EXTERNAL_ID,
    RECORD_ID,
    DATA,
    IS_ROOT,
    MESSAGE_FIELD_COUNT
};

static const char *const message_field_names[] = {
    SKYVVA("Interface__c"), SKYVVA("Basket__c"),   SKYVVA("Transfer_Id__c"),  SKYVVA("Status__c"),
    SKYVVA("Comment__c"),   SKYVVA("Comment2__c"), SKYVVA("External_Id2__c"), SKYVVA("Related_To__c"),
    SKYVVA("Data__c"),      SKYVVA("isRoot__c"),
};

struct poster {
    struct posting *posting;
    const struct object *message;
    const struct field *fields[MESSAGE_FIELD_COUNT];
    int uncommitted;
    bool has_warned;             /* of a message that was refused */
    GString *comment, *unmapped; /* room for each outcome's */
    GString *told;               /* the `records` of the next `uploaded` entry; NULL without a transfer ID */
};

/* What became of one record. */
struct posting_outcome {
    enum message_status status;
    const char *external_id;
    char id[RECORD_ID_SIZE];
    GString *comment;
    GString *unmapped;
    const char *end; /* the place after its marks */
};

/* The marks of a record follow its opening one, from `first`. This reads on past a bad value, so that the
 * message still gets its external ID. */
static void read_fields(const struct mapping *level, const char *first, struct record *given,
                        struct posting_outcome *outcome, GError **error)
{
    struct mark mark = upload_mark_at(first);
    for (; mark.type != MARK_CLOSE; mark = upload_mark_at(upload_skip(mark))) {
        const struct field *field = mark.type == MARK_FIELD ? object_field(level->object, mark.name) : NULL;
        if (field)
            record_parse(given, field, mark.value, *error ? NULL : error);
        else if (mark.type != MARK_OPEN || !mapping_child(level, mark.name))
            g_string_append_printf(outcome->unmapped, ", %s", mark.name);
        if (field && field == level->key)
            outcome->external_id = mark.value;
    }
    outcome->end = mark.next;
}

/* `parent_id` is NULL for a root, and empty below a record that was not written. */
static void write_record(struct records *records, const struct mapping *level, const char *first,
                         const char *parent_id, struct posting_outcome *outcome)
{
    g_autoptr(Record) given = record_new(level->object);
    g_autoptr(GError) error = NULL;
    read_fields(level, first, given, outcome, &error);
    if (parent_id && !*parent_id) {
        outcome->status = MESSAGE_PENDING;
        g_string_append(outcome->comment, "Its parent was not written");
        return;
    }
    if (parent_id)
        record_set(given, level->link, (struct value){VALUE_TEXT, .text = parent_id});
    bool created = true;
    if (!error && (level->key ? records_upsert(records, level->key, given, outcome->id, &created, &error)
                              : records_create(records, given, outcome->id, &error))) {
        g_string_append(outcome->comment, created ? "Creation of " : "Modification of ");
        g_string_append(outcome->comment, level->object->name);
        return;
    }
    outcome->status = MESSAGE_FAILED;
    outcome->id[0] = '\0';
    g_string_append_printf(outcome->comment, "%s: %s", sf_row_of(error)->code, error->message);
}

/* Cuts the text to the field's length, so that a message is never refused for what it has to say. */
static void set_text(const struct poster *poster, struct record *message, enum message_field which,
                     const char *text)
{
    if (!text)
        return;
    const struct field *field = poster->fields[which];
    size_t kept = text_fitting_bytes(text, field->length > 0 ? (size_t)field->length : SIZE_MAX);
    g_autofree char *start = text[kept] ? g_strndup(text, kept) : NULL;
    record_parse(message, field, start ? start : text, NULL);
}

/* The same for an ID or a word of our own, which needs no reading if the field is long enough. */
static void set_word(const struct poster *poster, struct record *message, enum message_field which,
                     const char *word)
{
    const struct field *field = poster->fields[which];
    bool has_room = !field->length || field->length >= RECORD_ID_LENGTH;
    if (word && *word && has_room)
        record_set(message, field, (struct value){VALUE_TEXT, .text = word});
    else
        set_text(poster, message, which, word);
}

/* A record that was not written is kept in its message, as JSON. */
static void set_data(const struct poster *poster, struct record *message, const char *first)
{
    g_autoptr(GString) data = g_string_new(NULL);
    jw_object(data);
    for (struct mark mark = upload_mark_at(first); mark.type != MARK_CLOSE;
         mark = upload_mark_at(upload_skip(mark)))
        if (mark.type == MARK_FIELD)
            jw_put_string(data, mark.name, mark.value);
    jw_object_end(data);
    set_text(poster, message, DATA, data->str);
}

static void write_message(struct poster *poster, const struct mapping *level, const char *first,
                          const struct posting_outcome *outcome)
{
    struct posting *posting = poster->posting;
    const char *status = message_status_names[outcome->status];
    g_autoptr(Record) message = record_new(poster->message);
    set_word(poster, message, INTERFACE, level->interface_id);
    set_word(poster, message, BASKET, posting->basket_id);
    set_text(poster, message, TRANSFER_ID, posting->transfer_id);
    set_word(poster, message, STATUS, status);
    set_text(poster, message, COMMENT, outcome->comment->str);
    set_text(poster, message, EXTERNAL_ID, outcome->external_id);
    set_word(poster, message, RECORD_ID, outcome->id);
    set_text(poster, message, IS_ROOT, level->link ? "false" : "true");
    if (outcome->comment->len > SKYVVA_TEXT_LENGTH)
        set_text(poster, message, WHOLE_COMMENT, outcome->comment->str);
    if (outcome->status != MESSAGE_COMPLETED)
        set_data(poster, message, first);
    char id[RECORD_ID_SIZE];
    g_autoptr(GError) refusal = NULL;
    bool stored = records_create(posting->org->records, message, id, &refusal);
    if (!stored && !poster->has_warned) {
        warn_user(posting->org->env.journal, NULL, "a SKYVVA message could not be stored: %s",
                  refusal->message);
        poster->has_warned = true;
    }
    posting->counts[outcome->status]++;
    if (posting->report)
        json_array_append_new(posting->report,
                              json_pack("{ss? ss? ss? ss ss}", "Id", stored ? id : NULL, "ExternalId",
                                        outcome->external_id, "RecordId", *outcome->id ? outcome->id : NULL,
                                        "Status", status, "Comment", outcome->comment->str));
}

static void tell_record(GString *told, const struct mapping *level, const struct posting_outcome *outcome)
{
    bool written = outcome->status == MESSAGE_COMPLETED;
    jw_array(told);
    jw_string(told, level->object->name);
    jw_boolean(told, !level->link);
    jw_string(told, outcome->external_id);
    jw_string(told, written ? outcome->id : NULL);
    if (!written)
        jw_string(told, outcome->comment->str);
    jw_array_end(told);
}

static void journal_told(const struct posting *posting, GString *told)
{
    GString *entry = journal_begin(posting->org->env.journal, ENTRY_UPLOADED);
    jw_put_string(entry, "transferId", posting->transfer_id);
    jw_put_optional(entry, "basket", posting->basket_id);
    jw_put_array(entry, "records");
    jw_append(entry, told->str, told->len);
    jw_array_end(entry);
    journal_end(posting->org->env.journal);
    g_string_truncate(told, 0);
}

/* Returns the place after the record. */
static const char *post_record(struct poster *poster, const struct mapping *level, const char *first,
                               const char *parent_id)
{
    GString *comment = g_string_truncate(poster->comment, 0);
    GString *unmapped = g_string_truncate(poster->unmapped, 0);
    struct posting_outcome outcome = {MESSAGE_COMPLETED, .comment = comment, .unmapped = unmapped};
    write_record(poster->posting->org->records, level, first, parent_id, &outcome);
    if (poster->told)
        tell_record(poster->told, level, &outcome);
    if (unmapped->len > 0)
        g_string_append_printf(comment, ". Not mapped:%s", unmapped->str + 1);
    write_message(poster, level, first, &outcome);
    poster->uncommitted++;
    if (!level->children)
        return outcome.end;
    for (struct mark mark = upload_mark_at(first); mark.type != MARK_CLOSE;) {
        const struct mapping *child = mark.type == MARK_OPEN ? mapping_child(level, mark.name) : NULL;
        mark = upload_mark_at(child ? post_record(poster, child, mark.next, outcome.id) : upload_skip(mark));
    }
    return outcome.end;
}

void posting_run(struct posting *posting, const struct mapping *root, const GString *marks, size_t offset)
{
    struct records *records = posting->org->records;
    g_autoptr(GString) comment = g_string_new(NULL);
    g_autoptr(GString) unmapped = g_string_new(NULL);
    g_autoptr(GString) told = posting->transfer_id ? g_string_new(NULL) : NULL;
    struct poster poster = {posting, meta_object(posting->org->meta, SKYVVA_MESSAGE), .comment = comment,
                            .unmapped = unmapped, .told = told};
    for (size_t i = 0; i < MESSAGE_FIELD_COUNT; i++)
        poster.fields[i] = object_field(poster.message, message_field_names[i]);
    const char *next = marks->str + offset, *end = marks->str + marks->len;
    while (next < end) {
        records_begin(records, &(struct writer){posting->user_id});
        for (poster.uncommitted = 0; next < end && poster.uncommitted < RECORDS_PER_COMMIT;)
            next = post_record(&poster, root, upload_mark_at(next).next, NULL);
        if (posting->on_progress)
            posting->on_progress(posting, (size_t)(next - marks->str));
        records_commit(records);
        if (told)
            journal_told(posting, told);
    }
}

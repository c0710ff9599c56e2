/* What the sender moves besides events.
 *
 * A row is one item for as long as its values stay the same, and a newer version stands for an older one that
 * has not arrived. A POST is one item, however often its body is sent, until it turns out to be an upload:
 * from then on its records stand for it. Children become known when the org processes their root. */
#include "conformance/checker/readers.h"

enum { MOST_ROOTS = 2000000 }; /* more than an upload of the largest size can hold with any values */

/* The places in a record of an `uploaded` entry. */
enum { UPLOADED_OBJECT, UPLOADED_IS_ROOT, UPLOADED_EXTERNAL_ID, UPLOADED_ID, UPLOADED_ERROR };

/* Makes `delivery` the newest of that key. */
static void supersede(struct inbox *inbox, const char *key, struct delivery *delivery)
{
    struct delivery *older = g_hash_table_lookup(inbox->latest_of, key);
    if (older && older != delivery && !delivery_arrived(older))
        older->waived = true;
    g_hash_table_insert(inbox->latest_of, g_strdup(key), delivery);
}

/* Rows. One without an ID, such as a group's, has its digest for a key. */

static struct delivery *find_row(struct checker *checker, struct inbox *inbox, const char *key,
                                 const char *digest)
{
    struct delivery *known = g_hash_table_lookup(inbox->latest_of, key);
    if (known && strcmp(known->item->digest, digest) == 0)
        return known;
    struct item *item = checker_add_item(checker, ITEM_ROW, 1);
    item->object = inbox->topic;
    item->digest = checker_keep(checker, digest);
    if (strcmp(key, digest) != 0)
        item->record_ids[item->record_count++] = checker_keep(checker, key);
    struct delivery *delivery = inbox_owe(checker, inbox, item);
    supersede(inbox, key, delivery);
    story_begin_record(checker, delivery);
    return delivery;
}

void read_selected(struct checker *checker, const json_t *entry)
{
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    struct message_state *message = checker_message(checker, entry, "message");
    const char *object = json_text(entry, "object"), *key;
    const json_t *digest;
    if (!object)
        return;
    struct inbox *inbox = checker_record_inbox(checker, recipient, object);
    json_object_foreach (json_object_get(entry, "rows"), key, digest) {
        if (!json_is_string(digest))
            continue;
        struct delivery *row = find_row(checker, inbox, key, json_string_value(digest));
        row->sends += message != NULL;
        row->awaited = row->sends == 0;
        if (message) {
            message_take(checker, message, row);
        } else if (row->awaited) {
            bool under_way = json_is_true(json_object_get(entry, "underWay"));
            row->missed = json_is_true(json_object_get(entry, "missed"));
            row->error = under_way || row->missed ? NULL : recipient->run_error;
            recipient->has_unread_rows = true;
            story_note(checker, row, "%s",
                       row->missed ? "was stopped when a run would have read it"
                       : under_way ? "had not read it when the scenario ended in the middle of a run"
                                   : "did not read it, since its run ended early");
        }
    }
}

/* A run that completes has read all that the query selects now. */
void read_run(struct checker *checker, const json_t *entry)
{
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    bool completed = g_strcmp0(json_text(entry, "status"), "completed") == 0;
    bool rows_may_wait = recipient->has_unread_rows;
    if (g_strcmp0(json_text(entry, "status"), "skipped") == 0)
        return;
    recipient->run_error = checker_keep(checker, json_text(entry, "text"));
    recipient->has_unread_rows &= !completed;
    GHashTableIter inboxes;
    void *each;
    g_hash_table_iter_init(&inboxes, recipient->inboxes);
    while (completed && rows_may_wait && g_hash_table_iter_next(&inboxes, NULL, &each)) {
        const struct inbox *inbox = each;
        for (unsigned i = 0; inbox->latest_of && i < inbox->deliveries->len; i++)
            ((struct delivery *)inbox->deliveries->pdata[i])->awaited = false;
    }
}

/* POSTs. */

void read_post(struct checker *checker, struct message_state *message, const json_t *entry)
{
    const char *path = json_text(json_object_get(entry, "headers"), "CamelHttpUri");
    const char *digest = json_text(entry, "digest");
    struct inbox *inbox = checker_record_inbox(checker, message->recipient, path ? path : "/");
    struct delivery *post = g_hash_table_lookup(inbox->latest_of, digest);
    if (!post) {
        struct item *item = checker_add_item(checker, ITEM_POST, 0);
        item->number = inbox->deliveries->len + 1;
        item->digest = checker_keep(checker, digest);
        post = inbox_owe(checker, inbox, item);
        supersede(inbox, digest, post);
    }
    post->sends++;
    message->post = post;
    message_take(checker, message, post);
}

/* Uploads. */

static struct delivery *add_record(struct checker *checker, struct upload_state *upload, unsigned root,
                                   const char *object)
{
    GPtrArray *family = upload->roots->pdata[root];
    struct item *item = checker_add_item(checker, ITEM_RECORD, 1);
    item->number = root + 1;
    item->is_child = family->len > 0;
    item->object = g_string_chunk_insert_const(checker->texts, object ? object : "");
    struct delivery *delivery = inbox_owe(checker, upload->inbox, item);
    delivery->waived = upload->borne;
    g_ptr_array_add(family, delivery);
    return delivery;
}

static struct delivery *root_at(const struct upload_state *upload, unsigned index)
{
    return ((const GPtrArray *)upload->roots->pdata[index])->pdata[0];
}

static struct upload_state *find_upload(struct checker *checker, const struct message_state *message,
                                        const struct delivery *post, const json_t *entry)
{
    const char *interface = json_text(entry, "interface");
    int64_t roots = CLAMP(entry_integer(entry, "roots"), 0, MOST_ROOTS);
    const char *source = post ? post->item->digest : message->id;
    char *key =
        g_strdup_printf("%s %s %" G_GINT64_FORMAT " %s", message->recipient->name, source, roots, interface);
    struct upload_state *upload = g_hash_table_lookup(checker->uploads, key);
    if (upload) {
        g_free(key);
        return upload;
    }
    upload = g_new(struct upload_state, 1);
    *upload =
        (struct upload_state){.inbox = checker_record_inbox(checker, message->recipient, interface),
                              .borne = !post,
                              .roots = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    g_hash_table_insert(checker->uploads, key, upload);
    for (unsigned i = 0; i < roots; i++) {
        g_ptr_array_add(upload->roots, g_ptr_array_new());
        add_record(checker, upload, i, json_text(entry, "object"));
    }
    return upload;
}

void read_tier(struct checker *checker, const json_t *entry)
{
    struct message_state *message = checker_message(checker, entry, "message");
    if (!message || !json_text(entry, "interface"))
        return;
    struct upload_state *upload = find_upload(checker, message, message->post, entry);
    upload->next_root = 0;
    message->upload = upload;
    if (!message->post)
        return;
    message->post->waived = true;
    message_release(message);
    for (unsigned i = 0; i < upload->roots->len; i++)
        message_take(checker, message, root_at(upload, i));
}

/* The roots that the basket has not processed wait in it, or else it has ended without them. */
static void set_basket(struct checker *checker, const struct basket_state *basket, const char *id,
                       const char *status)
{
    bool waits = strcmp(status, "Init") == 0;
    g_autofree char *ended = g_strdup_printf("its basket %s became %s", id, status);
    const char *error = waits ? NULL : checker_keep(checker, ended);
    for (unsigned i = basket->next_root; i < basket->end_root; i++) {
        struct delivery *root = root_at(basket->upload, i);
        story_note_org(checker, root->item, "has it in basket %s, which is %s", id, status);
        root->basket = waits ? id : NULL;
        root->org_error = error;
        root->waived = false;
    }
}

void read_basket(struct checker *checker, const json_t *entry)
{
    const struct message_state *message = checker_message(checker, entry, "transferId");
    const char *id = checker_keep(checker, json_text(entry, "basket")), *status = json_text(entry, "status");
    if (!message || !message->upload || !id || !status)
        return;
    struct basket_state *basket = g_hash_table_lookup(checker->baskets, id);
    if (!basket) {
        struct upload_state *upload = message->upload;
        int64_t roots = CLAMP(entry_integer(entry, "records"), 0, upload->roots->len - upload->next_root);
        basket = g_new(struct basket_state, 1);
        *basket = (struct basket_state){.upload = upload,
                                        .next_root = upload->next_root,
                                        .end_root = upload->next_root + (unsigned)roots};
        upload->next_root = basket->end_root;
        g_hash_table_insert(checker->baskets, (void *)id, basket);
    }
    set_basket(checker, basket, id, status);
}

static void read_record(struct checker *checker, const struct upload_state *upload, struct delivery *delivery,
                        const json_t *record)
{
    struct item *item = delivery->item;
    const char *external_id = json_string_value(json_array_get(record, UPLOADED_EXTERNAL_ID));
    const char *id = json_string_value(json_array_get(record, UPLOADED_ID));
    item->external_id = checker_keep(checker, external_id);
    if (id && item->record_count == 0)
        item->record_ids[item->record_count++] = checker_keep(checker, id);
    if (!item->story)
        story_begin_record(checker, delivery);

    delivery->basket = NULL;
    delivery->waived = upload->borne && id;
    if (external_id) {
        g_autofree char *key = g_strconcat(item->object, " ", external_id, NULL);
        supersede(upload->inbox, key, delivery);
    }
    if (!id) {
        delivery->org_error =
            checker_keep(checker, json_string_value(json_array_get(record, UPLOADED_ERROR)));
        story_note_org(checker, item, "did not write it: %s", delivery->org_error ? delivery->org_error : "");
        return;
    }
    story_note_org(checker, item, "wrote it as %s", id);
    delivery_accept(checker, delivery, delivery->accepted + 1);
}

void read_uploaded(struct checker *checker, const json_t *entry)
{
    const struct message_state *message = checker_message(checker, entry, "transferId");
    const char *basket_id = json_text(entry, "basket");
    struct basket_state *basket = basket_id ? g_hash_table_lookup(checker->baskets, basket_id) : NULL;
    struct upload_state *upload = basket ? basket->upload : message && !basket_id ? message->upload : NULL;
    if (!upload)
        return;
    unsigned *next_root = basket ? &basket->next_root : &upload->next_root, member = 0;
    const json_t *record;
    size_t i;
    json_array_foreach (json_object_get(entry, "records"), i, record) {
        bool is_root = json_is_true(json_array_get(record, UPLOADED_IS_ROOT));
        if (is_root ? *next_root == upload->roots->len : i == 0)
            return;
        *next_root += is_root;
        member = is_root ? 0 : member + 1;
        const GPtrArray *family = upload->roots->pdata[*next_root - 1];
        const char *object = json_string_value(json_array_get(record, UPLOADED_OBJECT));
        read_record(checker, upload,
                    member < family->len ? family->pdata[member]
                                         : add_record(checker, upload, *next_root - 1, object),
                    record);
    }
}

#include "sender/flow/sample_upload.h"

#include "base/jw.h"
#include "sender/receiver/interface_query.h"

enum { MAX_RECORDS = 1500000, TEXT_SIZE = 64 };

const struct shape sample_upload_shape = {
    SHAPE_RECORD,
    .keys =
        SHAPE_KEYS({"accounts", SHAPE_RANGE(1, MAX_RECORDS), "How many root records.", true},
                   {"contacts", SHAPE_RANGE(0, MAX_RECORDS), "How many Contacts each has; none by default."},
                   {"first", SHAPE_RANGE(1, MAX_RECORDS), "The number in the first external ID, ACC-000001."},
                   {"format", SHAPE_WORDS("xml", "json"), "xml by default."})};

struct sample_writer {
    GString *out;
    bool json;
};

static void write_tag(GString *out, const char *before, const char *name)
{
    jw_append(out, before, strlen(before));
    jw_append(out, name, strlen(name));
    jw_append(out, ">", 1);
}

static void open_record(const struct sample_writer *writer, const char *object)
{
    if (writer->json)
        jw_object(writer->out);
    else
        write_tag(writer->out, "\n<", object);
}

static void close_record(const struct sample_writer *writer, const char *object)
{
    if (writer->json)
        jw_object_end(writer->out);
    else
        write_tag(writer->out, "</", object);
}

/* XML has no wrapper round a list. */
static void open_list(const struct sample_writer *writer, const char *object)
{
    if (writer->json)
        jw_put_array(writer->out, object);
}

static void close_list(const struct sample_writer *writer)
{
    if (writer->json)
        jw_array_end(writer->out);
}

/* No value here has a character that XML escapes. */
G_GNUC_PRINTF(3, 4)
static void write_field(const struct sample_writer *writer, const char *name, const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (writer->json) {
        jw_put_string(writer->out, name, text);
        return;
    }
    write_tag(writer->out, "<", name);
    jw_append(writer->out, text, strlen(text));
    write_tag(writer->out, "</", name);
}

static void write_contact(const struct sample_writer *writer, int account, int number)
{
    open_record(writer, "Contact");
    write_field(writer, SKYVVA "ERP_CONTACT_ID__c", "ACC-%06d-C%02d", account, number);
    write_field(writer, "FirstName", "Buyer");
    write_field(writer, "LastName", "Number %d", number);
    write_field(writer, "Email", "buyer.%d.%d@example.com", account, number);
    write_field(writer, "Phone", "+49-89-555-%04d", number);
    close_record(writer, "Contact");
}

static void write_account(const struct sample_writer *writer, int number, int contacts)
{
    open_record(writer, "Account");
    write_field(writer, SKYVVA "ERP_DEBTOR_ID__c", "ACC-%06d", number);
    write_field(writer, "Name", "ERP Customer %d", number);
    write_field(writer, "Phone", "+49-30-555-%04d", number);
    write_field(writer, "BillingStreet", "Hafenweg %d", number);
    write_field(writer, "BillingCity", "Frankfurt");
    write_field(writer, "BillingPostalCode", "60311");
    open_list(writer, "Contact");
    for (int i = 1; i <= contacts; i++)
        write_contact(writer, number, i);
    close_list(writer);
    close_record(writer, "Account");
}

bool sample_upload_check(const struct node *description, GError **error)
{
    return node_integer(description, "accounts", 0) * (1 + node_integer(description, "contacts", 0)) <=
               MAX_RECORDS ||
           node_fail(description, error, "an upload can have at most %d records in all", MAX_RECORDS);
}

GString *sample_upload(const struct node *description)
{
    struct sample_writer writer = {g_string_new(NULL),
                                   g_str_equal(node_text(description, "format", "xml"), "json")};
    int first = (int)node_integer(description, "first", 1);
    int accounts = (int)node_integer(description, "accounts", 0);
    int contacts = (int)node_integer(description, "contacts", 0);
    open_record(&writer, "Accounts");
    open_list(&writer, "Account");
    for (int i = 0; i < accounts; i++)
        write_account(&writer, first + i, contacts);
    close_list(&writer);
    close_record(&writer, "Accounts");
    return writer.out;
}

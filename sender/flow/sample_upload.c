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

struct sheet {
    GString *out;
    bool json;
};

static void write_tag(GString *out, const char *before, const char *name)
{
    jw_append(out, before, strlen(before));
    jw_append(out, name, strlen(name));
    jw_append(out, ">", 1);
}

static void open_record(const struct sheet *sheet, const char *object)
{
    if (sheet->json)
        jw_object(sheet->out);
    else
        write_tag(sheet->out, "\n<", object);
}

static void close_record(const struct sheet *sheet, const char *object)
{
    if (sheet->json)
        jw_object_end(sheet->out);
    else
        write_tag(sheet->out, "</", object);
}

/* XML has no wrapper round a list. */
static void open_list(const struct sheet *sheet, const char *object)
{
    if (sheet->json)
        jw_put_array(sheet->out, object);
}

static void close_list(const struct sheet *sheet)
{
    if (sheet->json)
        jw_array_end(sheet->out);
}

/* No value here has a character that XML escapes. */
G_GNUC_PRINTF(3, 4)
static void write_field(const struct sheet *sheet, const char *name, const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (sheet->json) {
        jw_put_string(sheet->out, name, text);
        return;
    }
    write_tag(sheet->out, "<", name);
    jw_append(sheet->out, text, strlen(text));
    write_tag(sheet->out, "</", name);
}

static void write_contact(const struct sheet *sheet, int account, int number)
{
    open_record(sheet, "Contact");
    write_field(sheet, SKYVVA "ERP_CONTACT_ID__c", "ACC-%06d-C%02d", account, number);
    write_field(sheet, "FirstName", "Buyer");
    write_field(sheet, "LastName", "Number %d", number);
    write_field(sheet, "Email", "buyer.%d.%d@example.com", account, number);
    write_field(sheet, "Phone", "+49-89-555-%04d", number);
    close_record(sheet, "Contact");
}

static void write_account(const struct sheet *sheet, int number, int contacts)
{
    open_record(sheet, "Account");
    write_field(sheet, SKYVVA "ERP_DEBTOR_ID__c", "ACC-%06d", number);
    write_field(sheet, "Name", "ERP Customer %d", number);
    write_field(sheet, "Phone", "+49-30-555-%04d", number);
    write_field(sheet, "BillingStreet", "Hafenweg %d", number);
    write_field(sheet, "BillingCity", "Frankfurt");
    write_field(sheet, "BillingPostalCode", "60311");
    open_list(sheet, "Contact");
    for (int i = 1; i <= contacts; i++)
        write_contact(sheet, number, i);
    close_list(sheet);
    close_record(sheet, "Account");
}

bool sample_upload_check(const struct node *description, GError **error)
{
    return node_integer(description, "accounts", 0) * (1 + node_integer(description, "contacts", 0)) <=
               MAX_RECORDS ||
           node_fail(description, error, "an upload can have at most %d records in all", MAX_RECORDS);
}

GString *sample_upload(const struct node *description)
{
    struct sheet sheet = {g_string_new(NULL), g_str_equal(node_text(description, "format", "xml"), "json")};
    int first = (int)node_integer(description, "first", 1);
    int accounts = (int)node_integer(description, "accounts", 0);
    int contacts = (int)node_integer(description, "contacts", 0);
    open_record(&sheet, "Accounts");
    open_list(&sheet, "Account");
    for (int i = 0; i < accounts; i++)
        write_account(&sheet, first + i, contacts);
    close_list(&sheet);
    close_record(&sheet, "Accounts");
    return sheet.out;
}

/* Assumption: the types of all fields, and the names of the group, the basket and the fields that tie an
 * interface to its external ID, its parent and its messages. The package's metadata is not public. */
#include "sim/api/skyvva/package.h"

#include "sim/errors.h"

#define TEXT(name, ...)                                                                                      \
    {                                                                                                        \
        SKYVVA(name), FIELD_TEXT, .length = SKYVVA_TEXT_LENGTH, __VA_ARGS__                                  \
    }
#define LONG_TEXT(name, size)                                                                                \
    {                                                                                                        \
        SKYVVA(name), FIELD_LONG_TEXT, .length = (size)                                                      \
    }
#define NUMBER(name, ...)                                                                                    \
    {                                                                                                        \
        SKYVVA(name), FIELD_NUMBER, .precision = 18, __VA_ARGS__                                             \
    }
#define CHECKBOX(name)                                                                                       \
    {                                                                                                        \
        SKYVVA(name), FIELD_CHECKBOX                                                                         \
    }
#define PICKLIST(name, first, ...)                                                                           \
    {                                                                                                        \
        SKYVVA(name), FIELD_PICKLIST, .default_text = (first), .values = (const char *const[])               \
        {                                                                                                    \
            first, __VA_ARGS__, NULL                                                                         \
        }                                                                                                    \
    }
#define LOOKUP(name, parent, children, ...)                                                                  \
    {                                                                                                        \
        SKYVVA(name), FIELD_LOOKUP, .reference_to = (const char *const[]){parent, NULL},                     \
                                    .child_relationship = SKYVVA(children), __VA_ARGS__                      \
    }
#define ERP_KEY(name) TEXT(name, .flags = FIELD_EXTERNAL_ID)
#define OBJECT(name, label, fields)                                                                          \
    {                                                                                                        \
        name, label, fields, G_N_ELEMENTS(fields)                                                            \
    }

static const struct field integration_fields[] = {
    NUMBER("Packet__c"),
    NUMBER("Max_Number_Of_API_Retry__c"),
    NUMBER("Retry_Time_Interval__c"),
};

static const struct field group_fields[] = {
    LOOKUP("Integration__c", SKYVVA_INTEGRATION, "Interface_Groups__r", .flags = FIELD_CASCADE),
    NUMBER("Number_of_Records_Per_Batch__c"),
};

static const struct field interface_fields[] = {
    TEXT("Name__c"),
    LOOKUP("Integration__c", SKYVVA_INTEGRATION, "Interfaces__r", .flags = FIELD_CASCADE),
    LOOKUP("Interface_Group__c", SKYVVA_GROUP, "Interfaces__r"),
    LOOKUP("Parent_Interface__c", SKYVVA_INTERFACE, "Sub_Interfaces__r", .flags = FIELD_CASCADE),
    LOOKUP("ResponseInterface__c", SKYVVA_INTERFACE, "Request_Interfaces__r"),
    PICKLIST("Status__c", "Deployed", "Development"),
    PICKLIST("Type__c", "Outbound", "Inbound"),
    PICKLIST("OperationType__c", "Query", "Query All", "Upsert", "Insert"),
    PICKLIST("Interface_Mode__c", "Asynchronous", "Synchronous"),
    TEXT("Interface_Type__c"),
    TEXT("Source_Name__c"),
    TEXT("External_Id_Field__c"),
    TEXT("Parent_Field__c"),
    LONG_TEXT("Query__c", SKYVVA_DATA_LENGTH),
    LONG_TEXT("Initialization_Query__c", SKYVVA_DATA_LENGTH),
    NUMBER("Package_Size__c"),
    NUMBER("Number_of_Records_Per_Batch__c"),
    NUMBER("Batch_Package_Size__c"),
    NUMBER("Bulk_Package_Size__c"),
    NUMBER("Integrate_Max_Size__c", .default_text = "200"),
    NUMBER("Integrate_Batch_Max_Size__c", .default_text = "5000"),
    CHECKBOX("Use_Auto_Switch_Mode__c"),
    CHECKBOX("Bulk_Mode__c"),
};

static const struct field basket_fields[] = {
    LOOKUP("Interface__c", SKYVVA_INTERFACE, "Baskets__r"),
    PICKLIST("Status__c", "Init", "Worker", "Processing", "Completed", "Failed", "Canceled"),
    PICKLIST("Mode__c", "Batch", "Bulk"),
    NUMBER("Root_Records__c"),
    TEXT("Transfer_Id__c"),
};

static const struct field message_fields[] = {
    LOOKUP("Interface__c", SKYVVA_INTERFACE, "Messages__r"),
    LOOKUP("Basket__c", SKYVVA_BASKET, "Messages__r"),
    PICKLIST("Status__c", "New", "Completed", "Failed", "Pending", "Cancelled"),
    TEXT("Comment__c"),
    LONG_TEXT("Comment2__c", SKYVVA_COMMENT_LENGTH),
    LONG_TEXT("Data__c", SKYVVA_DATA_LENGTH),
    TEXT("External_Id2__c"),
    TEXT("Related_To__c"),
    TEXT("Transfer_Id__c"),
    CHECKBOX("isRoot__c"),
    CHECKBOX("Is_Alerted__c"),
};

static const struct field account_fields[] = {ERP_KEY("ERP_DEBTOR_ID__c")};
static const struct field contact_fields[] = {ERP_KEY("ERP_CONTACT_ID__c")};

static const struct package_object objects[] = {
    OBJECT(SKYVVA_INTEGRATION, "Integration", integration_fields),
    OBJECT(SKYVVA_GROUP, "Interface Group", group_fields),
    OBJECT(SKYVVA_INTERFACE, "Interface", interface_fields),
    OBJECT(SKYVVA_BASKET, "Basket", basket_fields),
    OBJECT(SKYVVA_MESSAGE, "Message", message_fields),
    OBJECT("Account", NULL, account_fields),
    OBJECT("Contact", NULL, contact_fields),
};

const struct package skyvva_package = {"skyvva", objects, G_N_ELEMENTS(objects)};

bool skyvva_holds_settings(const char *object)
{
    return g_ascii_strcasecmp(object, SKYVVA_INTERFACE) == 0 ||
           g_ascii_strcasecmp(object, SKYVVA_GROUP) == 0 ||
           g_ascii_strcasecmp(object, SKYVVA_INTEGRATION) == 0;
}

GPtrArray *skyvva_find_all(struct api_org *org, const char *object, const char *field, const char *value)
{
    const struct object *installed = meta_object(org->meta, object);
    if (!installed)
        return g_ptr_array_new();
    return records_find(org->records, installed, field ? object_field(installed, field) : NULL,
                        (struct value){VALUE_TEXT, .text = value});
}

struct record *skyvva_find(struct api_org *org, const char *object, const char *integration_id,
                           const char *name)
{
    g_autoptr(GPtrArray) named = skyvva_find_all(org, object, "Name", name);
    for (size_t i = 0; i < named->len; i++)
        if (!integration_id ||
            g_strcmp0(record_text(named->pdata[i], SKYVVA_INTEGRATION), integration_id) == 0)
            return g_ptr_array_steal_index(named, i);
    return NULL;
}

static struct record *find_integration(struct api_org *org, const char *name_or_id)
{
    struct record *named = skyvva_find(org, SKYVVA_INTEGRATION, NULL, name_or_id);
    char id[RECORD_ID_SIZE];
    if (named || !record_id_parse(id, name_or_id))
        return named;
    const struct object *object = meta_object_of_id(org->meta, id);
    return object && g_str_equal(object->name, SKYVVA_INTEGRATION) ? records_get(org->records, id) : NULL;
}

static bool has_value(const struct record *interface, const char *field, const char *wanted, GError **error)
{
    const char *value = record_text(interface, field);
    return (value && g_ascii_strcasecmp(value, wanted) == 0) ||
           sf_fail(error, SF_INVALID_OPERATION, "Interface '%s' is not %s", record_text(interface, "Name"),
                   wanted);
}

struct record *skyvva_need_interface(struct api_org *org, const char *integration, const char *name,
                                     const char *direction, GError **error)
{
    g_autoptr(Record) owner = find_integration(org, integration);
    g_autoptr(Record) interface = owner ? skyvva_find(org, SKYVVA_INTERFACE, record_id(owner), name) : NULL;
    if (!owner)
        sf_fail(error, SF_NOT_FOUND, "Integration '%s' does not exist", integration);
    else if (!interface)
        sf_fail(error, SF_NOT_FOUND, "Interface '%s' does not exist in Integration '%s'", name, integration);
    else if (has_value(interface, SKYVVA("Type__c"), direction, error) &&
             has_value(interface, SKYVVA("Status__c"), "Deployed", error))
        return g_steal_pointer(&interface);
    return NULL;
}

/* The list of standard objects, and what custom ones start from. */
#include "sim/meta/standard_fields.h"

const GPtrArray *standard_templates(void)
{
    static const struct object_template *const tables[] = {standard_crm_objects, standard_setup_objects,
                                                           standard_sales_objects, standard_activity_objects};
    static GPtrArray *all;
    if (!all) {
        all = g_ptr_array_new();
        for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
            for (const struct object_template *row = tables[i]; row->name; row++)
                g_ptr_array_add(all, (void *)row);
    }
    return all;
}

int standard_index(const char *name)
{
    const GPtrArray *all = standard_templates();
    for (guint i = 0; i < all->len; i++)
        if (g_ascii_strcasecmp(((const struct object_template *)all->pdata[i])->name, name) == 0)
            return (int)i;
    return -1;
}

/* clang-format off */
static const struct field custom_object[] = {
    ID("Record ID"),
    OWNER_OR_QUEUE,
    IS_DELETED,
    TEXT("Name", "Name", 80, .flags = FIELD_NAME | FIELD_ID_LOOKUP),
    AUDIT,
};

static const struct field platform_event[] = {
    CREATED,
    LOOKUP("CreatedById", "Created By ID", "User", .flags = SYSTEM, .avro_doc = "CreatedBy:EntityId"),
};

static const struct field custom_metadata[] = {
    ID("Custom Metadata ID"),
    TEXT("DeveloperName", "Custom Metadata Record Name", 40, .flags = FIELD_REQUIRED | FIELD_UNIQUE | FIELD_ID_LOOKUP),
    TEXT("MasterLabel", "Label", 40, ON_SAVE("BLANKVALUE(MasterLabel, DeveloperName)")),
    F("Language", PICKLIST, "Master Language", .default_text = "en_US"),
    TEXT("NamespacePrefix", "Namespace Prefix", 15),
    TEXT("Label", "Label", 40, ON_READ("MasterLabel")),
    TEXT("QualifiedApiName", "Qualified API Name", 70, ON_READ("DeveloperName")),
    MODSTAMP,
};

static const struct field list_setting[] = {
    ID("Record ID"),
    IS_DELETED,
    TEXT("Name", "Name", 38, .flags = FIELD_REQUIRED | FIELD_UNIQUE | FIELD_NAME | FIELD_ID_LOOKUP),
    POLYMORPHIC("SetupOwnerId", "Location", LIST("Organization", "Profile", "User"), .default_formula = "$Organization.Id"),
    AUDIT,
};

static const struct field hierarchy_setting[] = {
    ID("Record ID"),
    IS_DELETED,
    TEXT("Name", "Name", 80, .flags = FIELD_NAME | FIELD_ID_LOOKUP),
    POLYMORPHIC("SetupOwnerId", "Location", LIST("Organization", "Profile", "User"), .flags = FIELD_UNIQUE,
                .default_formula = "$Organization.Id"),
    AUDIT,
};

static const struct field name[] = {
    ID("Record ID"),
    TEXT("Name", "Name", 255, .flags = FIELD_NAME),
    TEXT("LastName", "Last Name", 80),
    TEXT("FirstName", "First Name", 40),
    F("Type", PICKLIST, "Type"),
    TEXT("Alias", "Alias", 8),
    LOOKUP("UserRoleId", "Role ID", "UserRole"),
    LOOKUP("RecordTypeId", "Record Type ID", "RecordType"),
    FLAG("IsActive", "Active"),
    LOOKUP("ProfileId", "Profile ID", "Profile"),
    TEXT("Title", "Title", 128),
    F("Email", EMAIL, "Email"),
    F("Phone", PHONE, "Phone"),
    TEXT("NameOrAlias", "Name or Alias", 255),
    TEXT("Username", "Username", 80),
    LAST_VIEWED,
};

const struct object_template custom_object_template =
    {.prefix = "a", .flags = OBJECT_CUSTOM | STREAMED, FIELDS(custom_object)};
const struct object_template platform_event_template =
    {.prefix = "e", .flags = OBJECT_CUSTOM | OBJECT_EVENT, FIELDS(platform_event)};
const struct object_template custom_metadata_template =
    {.prefix = "m", .flags = OBJECT_CUSTOM | OBJECT_CUSTOM_METADATA | READ_ONLY_OBJECT, FIELDS(custom_metadata)};
const struct object_template list_setting_template =
    {.prefix = "a", .flags = OBJECT_CUSTOM | OBJECT_LIST_SETTING | STREAMED, FIELDS(list_setting)};
const struct object_template hierarchy_setting_template =
    {.prefix = "a", .flags = OBJECT_CUSTOM | OBJECT_HIERARCHY_SETTING | STREAMED, FIELDS(hierarchy_setting)};
const struct object_template name_template = {.name = "Name", .prefix = "", .flags = READ_ONLY_OBJECT, FIELDS(name)};
/* clang-format on */

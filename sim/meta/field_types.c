#include "sim/meta/meta.h"

/* clang-format off */
const struct field_type_info field_types[] = {
    [FIELD_ID]             = {"id",            "id",            "tns:ID",       "Id:EntityId",             VALUE_TEXT, 18, 18},
    [FIELD_TEXT]           = {"text",          "string",        "xsd:string",   "Data:Text",               VALUE_TEXT, 255, 255},
    [FIELD_TEXT_AREA]      = {"textArea",      "textarea",      "xsd:string",   "Data:Text",               VALUE_TEXT, 255, 255},
    [FIELD_LONG_TEXT]      = {"longText",      "textarea",      "xsd:string",   "Data:StringPlusClob",     VALUE_TEXT, 131072, 131072},
    [FIELD_RICH_TEXT]      = {"richText",      "textarea",      "xsd:string",   "Data:HtmlStringPlusClob", VALUE_TEXT, 131072, 131072},
    [FIELD_NUMBER]         = {"number",        "double",        "xsd:double",   "Data:Double",             VALUE_NUMBER},
    [FIELD_INTEGER]        = {"integer",       "int",           "xsd:int",      "Data:Integer",            VALUE_INTEGER},
    [FIELD_CURRENCY]       = {"currency",      "currency",      "xsd:double",   "Data:Currency",           VALUE_NUMBER},
    [FIELD_PERCENT]        = {"percent",       "percent",       "xsd:double",   "Data:Percent",            VALUE_NUMBER},
    [FIELD_CHECKBOX]       = {"checkbox",      "boolean",       "xsd:boolean",  "Data:Boolean",            VALUE_INTEGER},
    [FIELD_DATE]           = {"date",          "date",          "xsd:date",     "Data:DateOnly",           VALUE_INTEGER},
    [FIELD_DATE_TIME]      = {"dateTime",      "datetime",      "xsd:dateTime", "Data:DateTime",           VALUE_INTEGER},
    [FIELD_TIME]           = {"time",          "time",          "xsd:time",     "Data:TimeOnly",           VALUE_INTEGER},
    [FIELD_PICKLIST]       = {"picklist",      "picklist",      "xsd:string",   "Data:DynamicEnum",        VALUE_TEXT, 255, 255},
    [FIELD_MULTI_PICKLIST] = {"multiPicklist", "multipicklist", "xsd:string",   "Data:MultiEnum",          VALUE_TEXT, 4099, 4099},
    [FIELD_EMAIL]          = {"email",         "email",         "xsd:string",   "Data:Email",              VALUE_TEXT, 80, 255},
    [FIELD_PHONE]          = {"phone",         "phone",         "xsd:string",   "Data:Phone",              VALUE_TEXT, 40, 40},
    [FIELD_URL]            = {"url",           "url",           "xsd:string",   "Data:Url",                VALUE_TEXT, 255, 255},
    [FIELD_LOOKUP]         = {"lookup",        "reference",     "tns:ID",       "ForeignKey:EntityId",     VALUE_TEXT, 18, 18},
    [FIELD_ADDRESS]        = {"address",       "address",       "urn:address",  "Data:Address",            VALUE_NULL},
    [FIELD_GEOLOCATION]    = {"geolocation",   "location",      "urn:location", "Data:Location",           VALUE_NULL},
    [FIELD_PERSON_NAME]    = {"personName",    "string",        "xsd:string",   "Data:PersonName",         VALUE_TEXT, 121, 121},
    [FIELD_BLOB]           = {"base64",        "base64",        "xsd:base64Binary", "Data:Blob",           VALUE_TEXT},
};
/* clang-format on */

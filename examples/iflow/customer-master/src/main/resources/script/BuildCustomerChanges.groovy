import com.sap.gateway.ip.core.customdev.util.Message
import groovy.json.JsonOutput
import groovy.json.JsonSlurper

/** Turns an Account change event into one customer item for each of its records. */
Message processData(Message message) {
    if (message.getHeader('CamelSalesforceErrorEvent', String) == 'true')
        throw new IllegalArgumentException('the message is a diagnostic of the sender, not a change')
    def payload = new JsonSlurper().parse(message.getBody(Reader)).data?.payload
    def header = payload?.ChangeEventHeader
    refuseIncomplete(header, payload)

    def fields = fieldsOf(header, payload)
    def items = header.recordIds.collect { id ->
        [reference     : id,
         sourceVersion : "${header.commitNumber}:${header.sequenceNumber}",
         operation     : header.changeType,
         fields        : fields,
         transactionKey: header.transactionKey,
         commitNumber  : header.commitNumber.toString(),
         sequenceNumber: header.sequenceNumber]
    }
    message.setBody(JsonOutput.toJson([items: items]))
    message.setHeader('Content-Type', 'application/json')
    message.setHeader('Accept', 'application/json')
    return message
}

List<String> customerFields() {
    ['Name', 'Phone', 'Website']
}

/** A field that did not change is left out, and one that was cleared is null. */
Map fieldsOf(header, payload) {
    if (header.changeType == 'DELETE')
        return [:]
    def fields = [:]
    for (name in customerFields()) {
        if (name in clearedFields(header, payload))
            fields[name] = null
        else if (payload[name] != null && (header.changeType != 'UPDATE' || name in header.changedFields))
            fields[name] = payload[name]
    }
    fields
}

/** Over CometD the header has no nulledFields, and a changed field without a value was cleared. */
List<String> clearedFields(header, payload) {
    header.containsKey('nulledFields') ? header.nulledFields : header.changedFields.findAll { payload[it] == null }
}

void refuseIncomplete(header, payload) {
    if (!header)
        throw new IllegalArgumentException('the body is not a change event')
    if (!(header.changeType in ['CREATE', 'UPDATE', 'DELETE', 'UNDELETE']))
        throw new IllegalArgumentException("a ${header.changeType} event carries no values; read the records again")
    for (list in ['changedFields', 'nulledFields', 'diffFields'])
        if (header[list]?.any { !(it ==~ /[A-Za-z].*/) })
            throw new IllegalArgumentException("${list} is not a list of field names")
    for (name in customerFields())
        if (name in header.diffFields || payload[name] instanceof Map)
            throw new IllegalArgumentException("${name} arrived as a diff, not as a value")
}

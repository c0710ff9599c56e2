import com.sap.gateway.ip.core.customdev.util.Message
import groovy.json.JsonSlurper

/** Fails the message unless the mock answered 200 with its saved example. */
Message processData(Message message) {
    def status = message.getHeader('CamelHttpResponseCode', Integer)
    def text = message.getBody(String)
    messageLogFactory.getMessageLog(message)?.addAttachmentAsString('Response', text, 'application/json')
    def reply = new JsonSlurper().parseText(text)
    if (status != 200 || reply.status != 'RECEIVED' || reply.mock != true)
        throw new IllegalStateException("the customer master answered ${status} ${text}")
    return message
}

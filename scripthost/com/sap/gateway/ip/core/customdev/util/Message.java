package com.sap.gateway.ip.core.customdev.util;

import java.io.InputStream;
import java.io.Reader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import orgsim.Conversions;

/** The message that a script takes and returns. The names of headers ignore case. */
public class Message {
    private Object body;
    private Map<String, Object> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private Map<String, Object> properties = new LinkedHashMap<>();
    private Map<String, Object> attachments = new LinkedHashMap<>();

    public Object getBody() {
        return body;
    }

    public <T> T getBody(Class<T> type) {
        // A stream is kept as bytes, so that the body can be read again.
        if (body instanceof InputStream || body instanceof Reader)
            body = Conversions.bytes(body);
        return Conversions.to(type, body);
    }

    public void setBody(Object body) {
        this.body = body;
    }

    public long getBodySize() {
        return body == null ? 0 : getBody(byte[].class).length;
    }

    public Map<String, Object> getHeaders() {
        return headers;
    }

    public <T> T getHeader(String name, Class<T> type) {
        return Conversions.to(type, headers.get(name));
    }

    public void setHeader(String name, Object value) {
        headers.put(name, value);
    }

    public void setHeaders(Map<?, ?> given) {
        headers = copy(given, new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    }

    public Map<String, Object> getProperties() {
        return properties;
    }

    public Object getProperty(String name) {
        return properties.get(name);
    }

    public void setProperty(String name, Object value) {
        properties.put(name, value);
    }

    public void setProperties(Map<?, ?> given) {
        properties = copy(given, new LinkedHashMap<>());
    }

    /** The values are javax.activation.DataHandler, which the JDK no longer has. */
    public Map<String, Object> getAttachments() {
        return attachments;
    }

    public void setAttachments(Map<?, ?> given) {
        attachments = copy(given, new LinkedHashMap<>());
    }

    public void addAttachmentObject(String name, org.apache.camel.Attachment attachment) {
        attachments.put(name, attachment.getDataHandler());
    }

    public long getAttachmentsSize() {
        return attachments.size();
    }

    /** A script's keys may be GStrings. */
    private static Map<String, Object> copy(Map<?, ?> from, Map<String, Object> to) {
        from.forEach((name, value) -> to.put(name.toString(), value));
        return to;
    }
}

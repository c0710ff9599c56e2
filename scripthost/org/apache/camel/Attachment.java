package org.apache.camel;

/** An attachment of a message. */
public interface Attachment {
    Object getDataHandler();
}

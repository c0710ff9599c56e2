package com.sap.it.api.msglog;

/** The variable `messageLogFactory` of a script. */
public interface MessageLogFactory {
    MessageLog getMessageLog(Object message);
}

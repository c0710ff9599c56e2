package com.sap.it.api.securestore.exception;

/** No credential has the alias. */
public class SecureStoreException extends Exception {
    private static final long serialVersionUID = 1;

    public SecureStoreException(String text) {
        super(text);
    }
}

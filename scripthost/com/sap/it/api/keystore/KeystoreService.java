package com.sap.it.api.keystore;

/** orgsim has no keystore. It is here so that a file which names it compiles, and its other functions run. */
public interface KeystoreService {}

package com.sap.it.api.pd;

/** orgsim has no partner directory. It is here so that a file which names it compiles, and its other functions run. */
public interface BinaryData {}

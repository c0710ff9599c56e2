package com.sap.it.api.mapping;

/** Belongs to graphical mappings. It is here so that a file which names it compiles, and its other functions run. */
public interface MappingContext {}

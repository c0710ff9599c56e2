package com.sap.it.api;

/** Marks a service of the tenant. */
public interface ITApi {}

"""The Python consumer with PostgreSQL as its sink. It runs STATEMENT for each event, and gives up on the database,
and on itself, if that has not answered within five seconds."""
import os
import select
import sys
import time

import psycopg2
import psycopg2.extensions

import consumer

TIMEOUT = 5


def wait(connection):
    deadline = time.monotonic() + TIMEOUT
    while (state := connection.poll()) != psycopg2.extensions.POLL_OK:
        reading = state == psycopg2.extensions.POLL_READ
        if not any(select.select([connection] if reading else [], [] if reading else [connection], [], max(deadline - time.monotonic(), 0))):
            sys.exit("The database did not answer in time.")


def store(body):
    cursor = database.cursor()
    cursor.execute(os.environ["STATEMENT"], [body])
    wait(database)


database = psycopg2.connect("", async_=True)
wait(database)
consumer.main(store)

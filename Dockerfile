# orgsim as a CI service container; docs/guides/ci.md shows how to run it.
FROM debian:12 AS build
COPY . /src
RUN /src/scripts/package

FROM debian:12-slim
COPY --from=build /src/build/orgsim_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/orgsim_*.deb ca-certificates \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb && useradd --create-home orgsim
USER orgsim
WORKDIR /home/orgsim
ENTRYPOINT ["orgsim"]
CMD ["serve", "--bind", "0.0.0.0", "--hostname", "orgsim", "--json"]

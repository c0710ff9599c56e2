# orgsim as a CI service container. scripts/image builds and checks it without Docker.
FROM debian:12 AS build
# The compiler and the libraries have a layer of their own, which a change to the source leaves alone.
COPY scripts/common.sh /src/scripts/
RUN bash -ec 'source /src/scripts/common.sh; require build java package'
COPY . /src
RUN /src/scripts/package

FROM debian:12-slim
COPY --from=build /src/build/orgsim_*.deb /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/orgsim_*.deb ca-certificates \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb && useradd --create-home orgsim
USER orgsim
WORKDIR /home/orgsim
EXPOSE 7400-7405
# A CI runner waits for this before it starts the job.
HEALTHCHECK --interval=2s --start-period=10s CMD ["orgsim", "ctl", "health"]
ENTRYPOINT ["orgsim"]
CMD ["serve", "--bind", "0.0.0.0", "--hostname", "orgsim", "--json"]

# The Debian packages, built and installed. doc/install.md says how to run the image.
ARG BASE=docker.io/library/debian:12-slim

FROM $BASE AS build
COPY . /src
RUN /src/bootstrap deb

FROM $BASE
# The user comes first, so that its id does not depend on the base. tini reaps orphans.
RUN --mount=type=bind,from=build,source=/src/build-deb,target=/debs \
    useradd --uid 10000 --user-group --home-dir /var/lib/ocl-engine ocl-engine && \
    install -d -m 700 -o ocl-engine -g ocl-engine /var/lib/ocl-engine && \
    apt-get update -qq && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        systemd-standalone-sysusers tini /debs/occ_*.deb /debs/ocl-engine_*.deb && \
    rm -rf /var/lib/apt/lists/*

USER 10000:10000
WORKDIR /var/lib/ocl-engine
VOLUME /var/lib/ocl-engine
EXPOSE 18789
ENTRYPOINT ["tini", "--"]
CMD ["sh", "-c", "occ openclaw.json -o gateway.bin && exec ocl-engine gateway.bin --listen 0.0.0.0:18789"]

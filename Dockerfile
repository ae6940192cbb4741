# Go cross-compiles, so this stage runs on the builder's own processor whatever the image is for.
FROM --platform=$BUILDPLATFORM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN --mount=type=cache,target=/root/.cache/go-build \
    export CGO_ENABLED=0 GOARCH="$TARGETARCH" && \
    go build -trimpath -ldflags "-s -w" -o /out/getpkl ./scripts/getpkl && \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/trueup ./cmd/trueup

# Apple's pkl needs glibc, the evaluator needs sh, env and cat, and merges need git 2.38 or later.
FROM debian:bookworm-slim AS base
RUN apt-get update && \
    apt-get install --yes --no-install-recommends ca-certificates git tini && \
    rm -rf /var/lib/apt/lists/* && \
    groupadd --gid 65532 trueup && \
    useradd --uid 65532 --gid 65532 --no-log-init --home-dir /var/lib/trueup --shell /usr/sbin/nologin trueup && \
    install --directory --owner 65532 --group 0 --mode 0770 /var/lib/trueup

# getpkl fetches the build for the processor that it runs on, and checks its sum.
FROM base AS pkl
COPY --from=build /out/getpkl /usr/local/bin/
RUN getpkl -source apple /out/pkl

FROM base
LABEL org.opencontainers.image.source="https://github.com/trueup-iac/trueup" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=pkl /out/pkl /usr/local/bin/
COPY --from=build /out/trueup /usr/local/bin/
COPY LICENSE /usr/share/doc/trueup/
# Kubernetes can tell that a user is not root only from a number.
USER 65532:65532
WORKDIR /var/lib/trueup
ENV HOME=/var/lib/trueup
EXPOSE 8080
# tini reaps the children that git and pkl leave. It signals trueup alone, so that they keep running while it drains.
ENTRYPOINT ["/usr/bin/tini", "--", "/usr/local/bin/trueup"]
CMD ["serve"]

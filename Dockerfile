# docker build -t sinter .
# docker run -e SINTER_ROOT_PASSWORD=... -p 127.0.0.1:3306:3306 -p 127.0.0.1:3380:3380 -v sinter:/data sinter

FROM rust:1-trixie AS build
RUN apt-get update && apt-get install -y --no-install-recommends libclang-dev
WORKDIR /source
COPY . .
RUN if [ "$(uname -m)" = x86_64 ]; then export CXXFLAGS="-msse4.2 -mpclmul"; fi \
    && cargo build --release --locked -p sinterdb \
    && strip target/release/sinter

FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libssl3t64 tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system sinter && install -d -m 700 -o sinter /data
COPY --from=build /source/target/release/sinter /usr/local/bin/
USER sinter
VOLUME /data
# On these addresses the server refuses to start while root has no password.
ENV SINTER_DATA=/data SINTER_LISTEN=0.0.0.0:3306 SINTER_HTTP=0.0.0.0:3380
EXPOSE 3306 3380
ENTRYPOINT ["sinter"]
CMD ["serve"]

# docs/hosting.md tells how to run the image.
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin remold

FROM debian:bookworm-slim
COPY --from=build /source/target/release/remold /usr/local/bin/remold
USER 65534:65534
EXPOSE 8080
# This address needs REMOLD_TOKEN, or else --no-auth after the image's name.
ENTRYPOINT ["/usr/local/bin/remold", "serve", "/specs", "--listen", "0.0.0.0:8080"]

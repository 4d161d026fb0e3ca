# whisper.cpp's server, for the whisper profile. Plain syntax only: it must build without BuildKit.
ARG BASE_IMAGE=node:24-bookworm-slim

FROM ${BASE_IMAGE} AS programs
RUN ldconfig --print-cache >/tmp/base-libraries \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends -o Dpkg::Options::=--force-unsafe-io \
      ca-certificates curl ffmpeg libgomp1 unzip zstd

# Debian 12 has no whisper.cpp and no conda client. Rattler is conda's own resolver.
WORKDIR /tmp/conda
COPY images/whisper/fetch-whisper.cjs ./
RUN npm install --ignore-scripts --no-audit --no-fund @conda-org/rattler@0.3.5 \
 && NODE_EXTRA_CA_CERTS="${NODE_EXTRA_CA_CERTS:-$NPM_CONFIG_CAFILE}" node fetch-whisper.cjs \
 && for package in *.conda; do unzip -p "$package" 'pkg-*' | tar --extract --zstd || exit; done

# Three programs, and the libraries that they load and the base lacks: half of what ffmpeg's packages bring.
RUN mkdir -p /opt/whisper/bin /opt/whisper/lib \
 && set -- bin/whisper-server /usr/bin/ffmpeg /usr/bin/curl \
 && cp "$@" /opt/whisper/bin \
 && LD_LIBRARY_PATH=$PWD/lib ldd "$@" >/tmp/libraries && ! grep 'not found' /tmp/libraries \
 && awk 'NR == FNR { base[$1]; next } $2 == "=>" && (!($1 in base) || $3 ~ /conda/) && !seen[$1]++ { print $3 }' \
      /tmp/base-libraries /tmp/libraries | xargs cp --dereference --target-directory /opt/whisper/lib

FROM ${BASE_IMAGE}
COPY --from=programs /opt/whisper /usr/local
COPY --from=programs /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY images/services/berth-health images/whisper/berth-whisper /usr/local/bin/
# Not ldconfig, which misses a library whose file is not named as its soname.
ENV LD_LIBRARY_PATH=/usr/local/lib
RUN chmod 755 /usr/local/bin/berth-* && install -d -o node -g node /var/lib/berth \
 && { ffmpeg -version && curl --version && whisper-server --help; } >/dev/null
USER node
# The server converts audio in its working folder.
WORKDIR /tmp
ENTRYPOINT ["/usr/bin/env"]
# Workers prune the images with this label that a newer build has replaced.
LABEL berth.image=final

# A likeness of node:24-bookworm-slim for a machine that reaches no container registry: the same user, paths and
# entry point. scripts/setup/base-image.sh makes its build context.

FROM scratch AS debian
ADD debian.tar /

FROM debian AS node
COPY node /opt/node
# The official binary is self-contained. With an absolute library path, this one too runs wherever it is copied.
RUN cd /opt/node \
 && bin/patchelf --force-rpath --set-rpath /opt/node/lib bin/node \
 && mkdir -p /usr/local/include \
 && mv bin/node bin/npm bin/npx /usr/local/bin/ \
 && mv lib/node_modules /usr/local/lib/ \
 && mv include/node /usr/local/include/ \
 && rm -rf bin sbin include share conda-meta lib/*.a lib/lib*san.so* \
 && printf '#!/bin/sh\nexec "$@"\n' >/usr/local/bin/docker-entrypoint.sh \
 && chmod 755 /opt/node /usr/local/bin/docker-entrypoint.sh

FROM debian
COPY --from=node /opt/node /opt/node
COPY --from=node /usr/local /usr/local
COPY ca.crt /etc/ssl/machine-ca.crt
RUN groupadd --gid 1000 node \
 && useradd --uid 1000 --gid node --shell /bin/bash --create-home node \
 && chmod 644 /etc/ssl/machine-ca.crt \
 && echo 'Acquire::https::CAInfo "/etc/ssl/machine-ca.crt";' >/etc/apt/apt.conf.d/machine-ca \
 && printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d \
 && chmod 755 /usr/sbin/policy-rc.d
ARG REGISTRY
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    NPM_CONFIG_REGISTRY=$REGISTRY \
    NPM_CONFIG_CAFILE=/etc/ssl/machine-ca.crt
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["node"]

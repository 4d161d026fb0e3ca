# The sandbox image, taught to trust a small web of the test's own. The same image serves that web.
FROM berth-sandbox
USER root
COPY publish.sh serve.mts /web/
RUN bash /web/publish.sh
ENV NODE_EXTRA_CA_CERTS=/web/cert.pem \
    NPM_CONFIG_CAFILE=/web/cert.pem \
    NPM_CONFIG_REGISTRY=https://www.example.test/npm/ \
    PIP_CERT=/web/cert.pem \
    PIP_INDEX_URL=https://www.example.test/pip/
USER agent

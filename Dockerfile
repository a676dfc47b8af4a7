FROM node:26-trixie-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm pack --pack-destination /tmp \
 && npm install --global --prefix /opt/erawatch --no-audit --no-fund /tmp/erawatch-*.tgz

FROM node:26-trixie-slim
# pg_dump and pg_restore 17, for `erawatch backup` and `erawatch restore`.
RUN apt-get update \
 && apt-get install -y --no-install-recommends postgresql-client \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 700 /data
COPY --from=build /opt/erawatch /opt/erawatch
ENV PATH=/opt/erawatch/bin:$PATH NODE_ENV=production HOST=0.0.0.0 PORT=3000 ERAWATCH_DATA_DIR=/data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["erawatch"]
CMD ["serve"]

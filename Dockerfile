# See "In a container" in docs/operations.md.
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -ntp -Dquick -Parchive -Dmaven.test.skip package -pl kvserver -am \
    && mkdir /opt/tapekv \
    && tar xzf kvserver/target/tapekv-*.tar.gz --strip-components=1 -C /opt/tapekv

FROM eclipse-temurin:17-jre
RUN useradd --system --uid 777 tapekv && install -d -o tapekv /data
COPY --from=build /opt/tapekv /opt/tapekv
# This makes the archive of classes, which the server's user could not write.
RUN /opt/tapekv/tapekv serve --help
# The server refuses this address until it is given a password, or TAPEKV_INSECURE=true.
ENV PATH=/opt/tapekv:$PATH TAPEKV_DATA=/data/store TAPEKV_BIND=0.0.0.0
USER 777
VOLUME /data
EXPOSE 7777 8088
ENTRYPOINT ["tapekv"]
CMD ["serve"]

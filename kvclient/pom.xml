<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tapekv</groupId>
    <artifactId>tapekv</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>kvclient</artifactId>
  <name>TapeKV client</name>
  <description>The public API, its codecs, and the remote client.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tapekv</groupId>
      <artifactId>structs</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>de.ruedigermoeller</groupId>
      <artifactId>fst</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.fory</groupId>
      <artifactId>fory-core</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jdk8</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jsr310</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${fst.opens}</argLine>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
        <executions>
          <!-- Programs do implement these, so a new method needs a default. -->
          <execution>
            <id>implemented-api</id>
            <goals>
              <goal>cmp</goal>
            </goals>
            <configuration>
              <parameter>
                <includes>
                  <include>dev.tapekv.Codec</include>
                  <include>dev.tapekv.Decoder</include>
                  <include>dev.tapekv.Plugin</include>
                  <include>dev.tapekv.Procedure*</include>
                </includes>
                <overrideCompatibilityChangeParameters combine.self="override"/>
              </parameter>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

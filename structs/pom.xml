<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tapekv</groupId>
    <artifactId>tapekv</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>structs</artifactId>
  <name>TapeKV structs</name>
  <description>Flyweights generated from plain records, and their annotation processor.</description>

  <dependencies>
    <dependency>
      <groupId>net.openhft</groupId>
      <artifactId>chronicle-bytes</artifactId>
      <version>2026.4</version>
      <exclusions>
        <!-- It reports usage to its maker. -->
        <exclusion>
          <groupId>net.openhft</groupId>
          <artifactId>chronicle-analytics</artifactId>
        </exclusion>
        <!-- Native bindings, for system calls that structs never make. -->
        <exclusion>
          <groupId>net.java.dev.jna</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.github.jnr</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <!-- The processor cannot run before it is compiled. -->
          <execution>
            <id>default-compile</id>
            <configuration>
              <proc>none</proc>
            </configuration>
          </execution>
          <!-- The tests take it from the class path, and what it generates must raise no warning. -->
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <annotationProcessorPaths combine.self="override"/>
              <annotationProcessors>dev.tapekv.internal.structs.StructProcessor</annotationProcessors>
              <compilerArgs combine.self="override">
                <arg>-Xlint:all,-processing,-try</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.tapekv.structs</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <groupId>com.github.siom79.japicmp</groupId>
        <artifactId>japicmp-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>

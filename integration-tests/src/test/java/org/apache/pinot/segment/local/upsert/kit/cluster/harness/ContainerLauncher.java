package org.apache.pinot.segment.local.upsert.kit.cluster.harness;

import static org.apache.pinot.segment.local.upsert.kit.cluster.harness.Unchecked.unchecked;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.MountableFile;

/** A container for each component, on the host's network and the image's own Java. */
final class ContainerLauncher implements Launcher {
  private final String image;
  private final Path work;
  private final Path unpackedArchive;

  ContainerLauncher(String image, Path work, Path unpackedArchive) {
    this.image = image;
    this.work = work;
    this.unpackedArchive = unpackedArchive;
  }

  @Override
  public Running start(Command command) throws IOException {
    // As the owner of the work directory, so that the build can delete what Pinot writes.
    String user = Files.getAttribute(work, "unix:uid") + ":" + Files.getAttribute(work, "unix:gid");
    GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(image));
    container
        .withNetworkMode("host")
        .withFileSystemBind(work.toString(), work.toString(), BindMode.READ_WRITE)
        .withCopyFileToContainer(
            MountableFile.forHostPath(unpackedArchive.resolve("plugins/pinot-upsert-kit")),
            "/opt/pinot/plugins/pinot-upsert-kit")
        .withCreateContainerCmdModifier(create -> create.withUser(user))
        .withEnv(command.environment())
        .withCommand(command.arguments().toArray(String[]::new))
        .withLogConsumer(
            frame ->
                unchecked(
                    () ->
                        Files.writeString(
                            command.log(), frame.getUtf8String(), StandardOpenOption.APPEND)))
        .start();
    return new RunningContainer(container);
  }

  private record RunningContainer(GenericContainer<?> container) implements Running {
    @Override
    public boolean isAlive() {
      return container.isRunning();
    }

    @Override
    public void stop() {
      container
          .getDockerClient()
          .stopContainerCmd(container.getContainerId())
          .withTimeout(180)
          .exec();
      container.stop();
    }

    @Override
    public void kill() {
      // Testcontainers stops a container with SIGKILL, and removes it.
      container.stop();
    }
  }
}
